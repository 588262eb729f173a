#pragma once

#include <string>

#include <pelwave/export.hpp>
#include <pelwave/format.hpp>
#include <pelwave/geometry.hpp>

namespace pelwave {

/// The axes of a picture. The layers of an array are pictures of their own, which are not neighbours.
enum class Dimensions : std::uint8_t { d1, d1_array, d2, d2_array, d3 };

/// What a picture is, apart from where it lies: either 1 to 4 interleaved channels, or any number of planes.
struct Shape {
    Extent extent{};
    Format format{};
    int planes = 1;
    Dimensions dimensions = extent.depth == 1 ? Dimensions::d2 : Dimensions::d3;

    [[nodiscard]] int components() const { return format.channels() * planes; }
    [[nodiscard]] std::size_t row_bytes() const { return extent.width * format.pixel_bytes(); }
    [[nodiscard]] std::size_t packed_bytes() const {
        return row_bytes() * extent.height * extent.depth * static_cast<std::size_t>(planes);
    }
    bool operator==(const Shape&) const = default;
};

/// The distances between rows, slices and planes. Zero stands for packed.
struct Pitches {
    /// Negative for a bottom-up picture. The layers of a 1D array are rows.
    Bytes row{};
    Bytes slice{};
    Bytes plane{};

    /// How far the start of a row is from that of the first.
    [[nodiscard]] std::ptrdiff_t offset_of(std::size_t y, std::size_t z, int plane_index) const {
        return static_cast<std::ptrdiff_t>(y) * row.count() + static_cast<std::ptrdiff_t>(z) * slice.count() +
               plane_index * plane.count();
    }
    bool operator==(const Pitches&) const = default;
};

/// For example "768x512, 3 channels, 8-bit unsigned".
PELWAVE_API std::string to_string(const Shape& shape);

}  // namespace pelwave
