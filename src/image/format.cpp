#include <pelwave/format.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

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
    if (bits < 1 || bits > (is_signed ? 64 : 32)) {
        fail(ErrorKind::argument, "no {} format has {} bits", is_signed ? "signed" : "unsigned", bits);
    }
    if (bits <= 8) return Format(is_signed ? SampleType::i8 : SampleType::u8, channels, bits);
    if (bits <= 16) return Format(is_signed ? SampleType::i16 : SampleType::u16, channels, bits);
    if (bits <= 32) return Format(is_signed ? SampleType::i32 : SampleType::u32, channels, bits);
    return Format(SampleType::i64, channels, bits);
}

Format Format::fixed_point(float scale, float offset, int channels) {
    // Kernels multiply by the scale's reciprocal, so that must be a normal float too.
    if (!(scale > 0) || !std::isnormal(scale) || !std::isnormal(1 / scale) || !std::isfinite(offset)) {
        fail(ErrorKind::argument, "fixed point needs a positive scale and a finite offset, not {} and {}", scale,
             offset);
    }
    Format format(SampleType::u16, channels);
    format.meaning_ = Meaning::fixed_point;
    format.scale_ = scale;
    format.offset_ = offset;
    return format;
}

Format Format::fitted_to(ValueRange range, int channels) {
    const double width = range.greatest - range.least;
    if (!(width >= 0 && width <= std::numeric_limits<float>::max())) {
        fail(ErrorKind::argument, "fixed point cannot span {} to {}", range.least, range.greatest);
    }
    return fixed_point(std::max(static_cast<float>(width / 65535), std::numeric_limits<float>::min()),
                       static_cast<float>(range.least), channels);
}

Format Format::normalised() const {
    if (is_float() || type_ == SampleType::i64 || meaning_ == Meaning::fixed_point || maximum() == 0) {
        fail(ErrorKind::argument, "{} samples cannot be normalised", to_string(*this));
    }
    Format format = *this;
    format.meaning_ = Meaning::normalised;
    format.scale_ = 1 / static_cast<double>(maximum());
    return format;
}

Format Format::blue_first() const {
    if (channels_ < 3) fail(ErrorKind::argument, "only three or four channels can have blue first, not {}", channels_);
    Format format = *this;
    format.blue_first_ = true;
    return format;
}

std::int64_t Format::minimum() const {
    return is_signed() ? -maximum() - 1 : 0;
}

std::int64_t Format::maximum() const {
    return static_cast<std::int64_t>((std::uint64_t{1} << (bits_ - (is_signed() ? 1 : 0))) - 1);
}

std::string to_string(const Format& format) {
    const char* integer = format.is_signed() ? "signed" : "unsigned";
    std::string text = fmt::format("{}-bit {}", format.bits(), format.is_float() ? "float" : integer);
    if (format.meaning() == Meaning::normalised) text += " normalised";
    if (format.meaning() == Meaning::fixed_point) text += " fixed point";
    return format.is_blue_first() ? text + ", blue first" : text;
}

}  // namespace pelwave
