#include <pelwave/format.hpp>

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

}  // namespace pelwave
