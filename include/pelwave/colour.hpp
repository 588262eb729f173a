#pragma once

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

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

/// Of each of Y, U and V.
PELWAVE_API Format yuv_format(const Format& rgb, ColourTransform transform);

/// `rgb` has three channels or three planes; a fourth is ignored. Integers are taken as they are stored.
PELWAVE_API YuvPlanes rgb_to_yuv(const Image& rgb, ColourTransform transform);
PELWAVE_API void rgb_to_yuv(const Device& device, const Input& rgb, const Output& y, const Output& u, const Output& v,
                            ColourTransform transform);

/// `format` has three or four channels, or one for three planes. Integers are rounded and clamped; alpha is opaque.
PELWAVE_API Image yuv_to_rgb(const YuvPlanes& planes, ColourTransform transform, const Format& format);
PELWAVE_API void yuv_to_rgb(const Device& device, const Input& y, const Input& u, const Input& v, const Output& rgb,
                            ColourTransform transform);

}  // namespace pelwave
