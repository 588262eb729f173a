#pragma once

#include <array>

#include <pelwave/export.hpp>
#include <pelwave/filter.hpp>

// These move pixels within each slice or layer, and work out for themselves what a piece reads. Coordinates have the
// pixels' centres at whole numbers, as in OpenCV. The target has the source's components, in any format.
namespace pelwave {

/// Row by row. It takes a source's (x, y, 1) to the target's, which is then divided by its third number.
using WarpMatrix = std::array<double, 9>;

/// About a point, and anticlockwise as the picture is seen.
PELWAVE_API WarpMatrix rotation(double degrees, double centre_x, double centre_y, double scale = 1);

struct WarpOptions {
    /// `nearest`, which is exact, or `linear`. Neither widens, so `resample` first to shrink by much.
    Filter filter = Filter::linear;
    Border border = Border::zero;
};

/// What lies beyond a perspective's horizon is 0. Pieces that the horizon crosses need the whole source on the device.
PELWAVE_API void warp(const Device& device, const Input& source, const Output& target, const WarpMatrix& matrix,
                      const WarpOptions& options = {});
PELWAVE_API Expression warp(const Expression& source, const WarpMatrix& matrix, Extent size,
                            const WarpOptions& options = {});
PELWAVE_API Image warp(const Image& source, const WarpMatrix& matrix, Extent size, const WarpOptions& options = {});

/// `map` has the target's size, and two components: the source's x and y for each pixel. Where they are not finite the
/// pixel is 0. It is read twice unless the source is an image of one tile.
PELWAVE_API void remap(const Device& device, const Input& source, const Input& map, const Output& target,
                       const WarpOptions& options = {});
PELWAVE_API Expression remap(const Expression& source, const Input& map, const WarpOptions& options = {});
PELWAVE_API Image remap(const Image& source, const Input& map, const WarpOptions& options = {});

/// Each has the number of the orientation in TIFF and Exif that it puts upright.
enum class Turn : std::uint8_t {
    none = 1,
    flip_across,
    half,
    flip_down,
    transpose,
    clockwise,
    transverse,
    anticlockwise
};

PELWAVE_API Shape turned_shape(const Shape& source, Turn turn);
PELWAVE_API void turn(const Device& device, const Input& source, const Output& target, Turn turn);
PELWAVE_API Expression turn(const Expression& source, Turn turn);
PELWAVE_API Image turn(const Image& source, Turn turn);

}  // namespace pelwave
