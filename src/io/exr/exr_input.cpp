#include "io/exr/exr_input.hpp"

#include <ImfAttribute.h>
#include <ImfHeader.h>
#include <ImfVersion.h>
#include <ImfXdr.h>

namespace pelwave::detail {

namespace {

void check_exr_compression(int method) {
    if (exr::is_jpeg2000(method)) {
        fail(ErrorKind::unsupported, "OpenEXR compressed with {} is JPEG 2000, which the decoder reads",
             method == exr::lj2k ? "LJ2K" : "HTJ2K");
    }
    if (method >= Imf::NUM_COMPRESSION_METHODS) {
        fail(ErrorKind::unsupported,
             "OpenEXR compressed with an unknown method ({}) is not supported (a recent exrmetrics -z zip or oiiotool "
             "converts it)",
             method);
    }
}

}  // namespace

ExrInput::ExrInput(const Source& source) : Imf::IStream(""), source_(source) {
    errors.guard([&] {
        check_attribute_sizes();
        seekg(0);
        // No threads, and no search for the chunks of an unfinished file.
        file.emplace(static_cast<Imf::IStream&>(*this), 0, false);
    });
}

// OpenEXR sets aside as much memory as an attribute claims, before it reads it. It pays no heed to the claims of some
// types, so only its own readers can tell where the next attribute starts.
void ExrInput::check_attribute_sizes() {
    Imf::IStream& stream = *this;
    const auto next_number = [&] {
        int number = 0;
        Imf::Xdr::read<Imf::StreamIO>(stream, number);
        return number;
    };
    const auto next_name = [&] {
        std::string name;
        for (char letter = 0; read(&letter, 1) && letter != 0 && name.size() < Imf::Name::MAX_LENGTH;) name += letter;
        return name;
    };
    Imf::staticInitialize();
    next_number();
    const int version = next_number();
    // A header ends with an empty name, and a list of them with an empty header.
    while (!next_name().empty()) {
        do {
            const std::string type = next_name();
            const auto size = static_cast<std::uint32_t>(next_number());
            if (size > std::min<std::uint64_t>(source_.size() - position_, INT32_MAX))
                fail(ErrorKind::cut_short, "cut short: an attribute claims {} bytes of an OpenEXR file of {}", size,
                     source_.size());
            if (std::uint8_t method = 0; type == "compression" && size > 0) {
                source_.read(position_, {&method, 1});
                check_exr_compression(method);
            }
            if (Imf::Attribute::knownType(type.c_str())) {
                const std::unique_ptr<Imf::Attribute> attribute(Imf::Attribute::newAttribute(type.c_str()));
                attribute->readValueFrom(stream, static_cast<int>(size), version);
            } else {
                position_ += size;
            }
        } while (!next_name().empty());
        if (!Imf::isMultiPart(version)) return;
    }
}

bool ExrInput::read(char* target, int count) {
    errors.callback([&] {
        if (position_ > source_.size() || static_cast<std::uint64_t>(count) > source_.size() - position_)
            fail(ErrorKind::cut_short, "cut short: the OpenEXR file ends at byte {}", source_.size());
        source_.read(position_, {reinterpret_cast<std::uint8_t*>(target), static_cast<std::size_t>(count)});
    });
    position_ += count;
    return position_ < source_.size();
}

}  // namespace pelwave::detail
