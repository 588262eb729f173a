#include "c/conversions.hpp"

using namespace pelwave;
using namespace pelwave::c;

namespace {

class CallbackSource final : public Source {
public:
    explicit CallbackSource(const PelwaveInput& input) : input_(input) {}

    [[nodiscard]] std::uint64_t size() const override { return input_.length; }

    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        if (input_.read(input_.user, offset, target.data(), target.size()) != 0)
            fail(ErrorKind::file, "the read callback failed for {} bytes from byte {} on", target.size(), offset);
    }

private:
    PelwaveInput input_;
};

std::shared_ptr<const Source> source_of(const PelwaveInput& input) {
    if ((input.path != nullptr) + (input.bytes != nullptr) + (input.read != nullptr) != 1)
        fail(ErrorKind::argument, "an input needs just one of a path, bytes and a read callback");
    if (input.path != nullptr) return std::make_shared<FileSource>(input.path);
    if (input.read != nullptr) return std::make_shared<CallbackSource>(input);
    return std::make_shared<MemorySource>(ByteSpan(static_cast<const std::uint8_t*>(input.bytes), input.length));
}

}  // namespace

PelwaveStatus pelwave_reader_open(const PelwaveInput* input, PelwaveReader** reader) {
    return guarded([&] {
        required(reader, "place for the reader") = nullptr;
        const PelwaveInput own = in_own_version(input, "input");
        check_flags(own.flags, PELWAVE_INPUT_SKIP_LATER_TILES);
        ReaderOptions options{.partial = (own.flags & PELWAVE_INPUT_PARTIAL) != 0,
                              .skip_colour_transform = (own.flags & PELWAVE_INPUT_SKIP_COLOUR_TRANSFORM) != 0,
                              .skip_later_tiles = (own.flags & PELWAVE_INPUT_SKIP_LATER_TILES) != 0};
        if (own.read_ahead != 0) options.read_ahead_bytes = own.read_ahead;
        const Reader file(source_of(own), options);
        *reader = new PelwaveReader{own.page == 0 ? file : file.page(own.page)};
    });
}

void pelwave_reader_close(PelwaveReader* reader) {
    delete reader;
}
