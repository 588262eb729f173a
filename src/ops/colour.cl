// The colour transforms of T.800, annex G, on the first three components of four pixels.

#include "ops/strip.cl"

#if COLOUR

INLINE void rgb_to_yuv(Pixels* pixels) {
    const WORK4 r = pixels->component[0], g = pixels->component[1], b = pixels->component[2];
#if REVERSIBLE
    pixels->component[0] = (r + 2 * g + b) >> 2;
    pixels->component[1] = b - g;
    pixels->component[2] = r - g;
#else
    const float4 y = fma((float4)0.299f, r, fma((float4)0.587f, g, 0.114f * b));
    pixels->component[0] = y;
    pixels->component[1] = (b - y) * (1 / 1.772f);
    pixels->component[2] = (r - y) * (1 / 1.402f);
#endif
}

INLINE void yuv_to_rgb(Pixels* pixels) {
    const WORK4 y = pixels->component[0], u = pixels->component[1], v = pixels->component[2];
#if REVERSIBLE
    const WORK4 g = y - ((u + v) >> 2);
    pixels->component[0] = v + g;
    pixels->component[1] = g;
    pixels->component[2] = u + g;
#else
    pixels->component[0] = fma((float4)1.402f, v, y);
    pixels->component[1] = fma((float4)-0.714136286f, v, fma((float4)-0.344136286f, u, y));
    pixels->component[2] = fma((float4)1.772f, u, y);
#endif
}

#else

INLINE void rgb_to_yuv(Pixels* pixels) {}
INLINE void yuv_to_rgb(Pixels* pixels) {}

#endif
