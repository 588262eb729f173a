#pragma once

#include <pelwave/image.hpp>

namespace pelwave {

/// The two colour transforms of JPEG 2000.
enum class ColourTransform {
    reversible,    ///< RCT: integers, one bit wider than the picture's, and exact on the way back.
    irreversible,  ///< ICT: floats.
};

/// Y has the range of the picture; U (Cb) and V (Cr) are centred on zero.
struct YuvPlanes {
    Image y;
    Image u;
    Image v;
};

/// `rgb` has three channels or three planes.
YuvPlanes rgb_to_yuv(const Image& rgb, ColourTransform transform);

/// `format` has three channels, or one for a planar result. Integer results are rounded and clamped to its range.
Image yuv_to_rgb(const YuvPlanes& planes, ColourTransform transform, const Format& format);

}  // namespace pelwave
