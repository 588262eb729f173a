#pragma once

#include <pelwave/shape.hpp>

namespace pelwave::detail {

/// After this, no size that follows from the shape overflows.
void check_shape(const Shape& shape);

/// For transfers and copies. The dimensions may differ: they say what the samples mean, and not where they lie.
void check_convertible(const Shape& source, const Shape& target);

inline bool same_pixels(const Shape& a, const Shape& b) {
    return a.format == b.format && a.planes == b.planes;
}

/// For work on the stored numbers of one flat picture, red first. `work` completes "cannot be".
void check_plain(const Shape& shape, const char* work);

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
