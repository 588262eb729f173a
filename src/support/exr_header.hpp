#pragma once

#include <pelwave/metadata.hpp>
#include <pelwave/shape.hpp>

#include "support/byte_reader.hpp"

// The headers of an OpenEXR file. The codec reads them itself, so HTJ2K in such a file needs no other library.
namespace pelwave::detail {

constexpr std::string_view exr_signature = "v/1\x01";
bool is_exr(const Source& source);

namespace exr {

constexpr int htj2k_256 = 10, htj2k_32 = 11, lj2k = 12;
/// Bits of the version field.
constexpr std::uint32_t long_names = 0x400, multi_part = 0x1000;

constexpr bool is_jpeg2000(int compression) {
    return compression >= htj2k_256 && compression <= lj2k;
}

/// Little-endian, as all but a chunk's own header is. What lies past the bytes is zero.
std::uint64_t number_at(std::string_view bytes, std::size_t offset, std::size_t count = 4);

struct Attribute {
    std::string name;
    std::string type;
    /// Where its value lies.
    ByteRange value;
};

struct Channel {
    std::string name;
    /// u32, f16 or f32.
    SampleType type;
};

/// What a part holds.
struct Picture {
    /// As the file sorts them.
    std::vector<Channel> channels;
    /// Colours, alpha, and then the others by name: the index of each in `channels`.
    std::vector<int> order;
    /// The widest of their types.
    SampleType type = SampleType::f16;
    Metadata metadata;
    std::vector<std::string> warnings;
    /// Those of them that a copy of the header makes untrue.
    std::vector<std::string> header_warnings;
};

class Part {
public:
    Part(const Source& source, std::vector<Attribute> all) : attributes(std::move(all)), source_(&source) {}

    /// Empty unless it has an attribute of that name and type.
    [[nodiscard]] std::string value(std::string_view name, std::string_view type) const;
    [[nodiscard]] int compression() const {
        return static_cast<int>(number_at(value("compression", "compression"), 0, 1));
    }
    /// Throws for deep or subsampled pixels, and for integers beside floats.
    [[nodiscard]] Picture picture() const;

    std::vector<Attribute> attributes;

private:
    const Source* source_;
};

struct File {
    /// The source must outlive it.
    explicit File(const Source& source);

    std::uint32_t version = 0;
    /// Never none.
    std::vector<Part> parts;
    /// Where the tables of the chunks' offsets start.
    std::uint64_t end = 0;
};

/// For each component of a picture that is to be written.
std::vector<std::string> channel_names(std::size_t components, const Metadata& metadata);

}  // namespace exr

}  // namespace pelwave::detail
