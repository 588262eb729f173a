#pragma once

#include <utility>

#include <pelwave/shape.hpp>

namespace pelwave::detail {

/// For example "768x512" or "3 layers of 64x64".
std::string size_text(const Shape& shape);

/// After this, no size that follows from the shape overflows.
void check_shape(const Shape& shape);

/// Fills in the packed pitches, refuses those that are too small, and returns the bytes that the picture spans.
std::size_t settle_pitches(Pitches& pitches, const Shape& shape);

/// Where the bytes of a picture that is not empty begin and end, counted from its first sample.
std::pair<std::ptrdiff_t, std::ptrdiff_t> byte_range(const Shape& shape, const Pitches& pitches);

inline bool is_bottom_up(const Pitches& pitches) {
    return pitches.row.count() < 0;
}

inline Shape resized(Shape shape, const Extent& extent) {
    shape.extent = extent;
    return shape;
}

/// The same components in another format: as planes if it has one channel.
inline Shape reformatted(const Shape& shape, const Format& format) {
    return {shape.extent, format, format.channels() == 1 ? shape.components() : 1, shape.dimensions};
}

/// Whether neighbours along an axis belong to one picture, as an array's layers do not.
inline bool is_spatial(Dimensions dimensions, int axis) {
    return axis == 0 || (axis == 1 ? dimensions >= Dimensions::d2 : dimensions == Dimensions::d3);
}

inline bool is_plain_integer(const Format& format) {
    return !format.is_float() && format.meaning() == Meaning::itself;
}

/// Whether the wavelet's kernels take the format as it is.
inline bool is_plain(const Format& format) {
    return format.type() != SampleType::f16 && format.type() != SampleType::u32 && !format.is_blue_first() &&
           format.meaning() != Meaning::fixed_point;
}

/// For transfers and copies. The dimensions may differ: they say what the samples mean, and not where they lie.
void check_convertible(const Shape& source, const Shape& target);

inline bool same_pixels(const Shape& a, const Shape& b) {
    return a.format == b.format && a.planes == b.planes;
}

/// For work on the stored numbers of one flat picture, red first. `work` completes "cannot be".
void check_plain(const Shape& shape, const char* work);
void check_flat(const Shape& shape, const char* work);

/// A part of a picture, or another view of it, and how far its first sample is from the picture's.
struct Part {
    Shape shape;
    Pitches pitches;
    std::ptrdiff_t offset = 0;

    static Part cropped(const Shape& shape, const Pitches& pitches, const Box& box);
    static Part upside_down(const Shape& shape, const Pitches& pitches);
    static Part with_dimensions(const Shape& shape, const Pitches& pitches, Dimensions dimensions);
};

}  // namespace pelwave::detail
