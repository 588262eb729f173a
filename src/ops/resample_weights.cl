// The table of resample_axis.cl, with a work-item for each new pixel.

#include "ops/axis_scale.h"

INLINE float weight_of(struct AxisScale scale, int pixel, int source) {
    const long distance = abs((2 * (long)source + 1) * scale.to - centre_of_pixel(scale, pixel));
    if (scale.filter == filter_area) return min(filter_reach(scale) - distance, 2 * min(scale.from, scale.to));
    if (scale.filter == filter_linear) return filter_reach(scale) - distance;
    const float steps = (float)distance / (float)filter_step(scale);
    return distance == 0 ? M_PI_F * M_PI_F / 3 : sinpi(steps) * sinpi(steps / 3) / (steps * steps);
}

__kernel void make_weights(struct AxisScale scale, int begin, int size, int most_taps, __global int* table) {
    const int own = get_global_id(0);
    if (own >= size) return;
    const int first = first_source(scale, begin + own), count = end_of_sources(scale, begin + own) - first;
    table[own] = first;
    table[size + own] = count;

    // With what rounding drops carried along, since a thumbnail's pixel may have thousands of weights.
    float total = 0, dropped = 0;
    for (int tap = 0; tap < count; ++tap) {
        const float weight = weight_of(scale, begin + own, first + tap) + dropped, before = total;
        total += weight;
        dropped = weight - (total - before);
    }
    for (int tap = 0; tap < count; ++tap) {
        table[(2L + tap) * size + own] = as_int(weight_of(scale, begin + own, first + tap) / total);
    }
    for (int tap = count; tap < most_taps; ++tap) table[(2L + tap) * size + own] = 0;
}
