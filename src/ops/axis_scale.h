// Which source pixels a resampled one is made of, along one axis. Both C++ and OpenCL C read this file.
// Distances are in units of 1 / (2 * to) source pixels, in which every centre and edge is a whole number.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

enum { filter_nearest, filter_linear, filter_lanczos, filter_area };

struct AxisScale {
    int64_t from, to, filter;
};

static inline int64_t centre_of_pixel(struct AxisScale scale, int64_t pixel) {
    return (2 * pixel + 1) * scale.from;
}

// One step of the filter's curve: a pixel of the coarser picture.
static inline int64_t filter_step(struct AxisScale scale) {
    return 2 * (scale.from > scale.to ? scale.from : scale.to);
}

// A source pixel counts if its centre is nearer than this to the new one's.
static inline int64_t filter_reach(struct AxisScale scale) {
    return scale.filter == filter_area ? scale.from + scale.to
                                       : filter_step(scale) * (scale.filter == filter_lanczos ? 3 : 1);
}

static inline int64_t first_source(struct AxisScale scale, int64_t pixel) {
    if (scale.filter == filter_nearest) return centre_of_pixel(scale, pixel) / (2 * scale.to);
    const int64_t place = centre_of_pixel(scale, pixel) - filter_reach(scale) + scale.to;
    return place < 0 ? 0 : place / (2 * scale.to);
}

static inline int64_t end_of_sources(struct AxisScale scale, int64_t pixel) {
    if (scale.filter == filter_nearest) return first_source(scale, pixel) + 1;
    const int64_t end = (centre_of_pixel(scale, pixel) + filter_reach(scale) + scale.to - 1) / (2 * scale.to);
    return end < scale.from ? end : scale.from;
}

#ifdef __cplusplus
}
#endif
