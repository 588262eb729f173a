#include <pelwave/format.hpp>

#include "image/shape_checks.hpp"
#include "support/fail.hpp"

namespace pelwave {

using detail::fail;

Format::Format(SampleType type, int channels, int bits) : type_(type), channels_(channels), bits_(bits) {
    const int room = 8 * static_cast<int>(size_of(type));
    if (bits == 0) bits_ = room;
    if (channels < 1 || channels > 4) {
        fail(ErrorKind::argument, "a pixel has 1 to 4 channels, not {}; use planes for more", channels);
    }
    if (bits_ < 1 || bits_ > room || (is_float() && bits_ != room)) {
        fail(ErrorKind::argument, "samples of this {}-bit type cannot have {} bits", room, bits);
    }
}

Format Format::integer(int bits, bool is_signed, int channels) {
    if (bits < 1 || bits > (is_signed ? 64 : 16)) {
        fail(ErrorKind::argument, "no {} format has {} bits", is_signed ? "signed" : "unsigned", bits);
    }
    if (bits <= 8) return Format(is_signed ? SampleType::i8 : SampleType::u8, channels, bits);
    if (bits <= 16) return Format(is_signed ? SampleType::i16 : SampleType::u16, channels, bits);
    return Format(bits <= 32 ? SampleType::i32 : SampleType::i64, channels, bits);
}

std::int64_t Format::minimum() const {
    return is_signed() ? -maximum() - 1 : 0;
}

std::int64_t Format::maximum() const {
    return static_cast<std::int64_t>((std::uint64_t{1} << (bits_ - (is_signed() ? 1 : 0))) - 1);
}

std::string to_string(const Shape& shape) {
    const Format& format = shape.format;
    const char* integer = format.is_signed() ? "signed" : "unsigned";
    const char* channels = format.channels() == 1 ? "channel" : "channels";
    return fmt::format("{}x{}, {} {}, {}-bit {}", shape.extent.width, shape.extent.height, shape.components(),
                       shape.planes > 1 ? "planes" : channels, format.bits(), format.is_float() ? "float" : integer);
}

void detail::check_shape(const Shape& shape) {
    // Kernels count the samples of a row, and the rows, in 32-bit integers.
    constexpr std::size_t longest_side = std::size_t{1} << 28;
    constexpr double most_bytes = 0x1p48;
    if (shape.planes < 1) fail(ErrorKind::argument, "a picture has at least one plane, not {}", shape.planes);
    if (shape.planes > 1 && shape.format.channels() > 1) {
        fail(ErrorKind::argument, "a picture has interleaved channels or planes, not both");
    }
    if (shape.extent.width > longest_side || shape.extent.height > longest_side ||
        static_cast<double>(shape.extent.pixels() * shape.format.pixel_bytes()) * shape.planes > most_bytes) {
        fail(ErrorKind::limit, "a picture of {} is past the limit of {} pixels a side and 2^48 bytes", to_string(shape),
             longest_side);
    }
}

void detail::check_same_shape(const Shape& source, const Shape& target) {
    if (source != target) {
        fail(ErrorKind::argument, "the source is {}, but the target is {}", to_string(source), to_string(target));
    }
}

}  // namespace pelwave
