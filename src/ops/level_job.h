// What the host tells the wavelet kernels. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// A team works on a strip of this many columns, with a group more on each side as its halo.
enum { strip_width = 120, solo_strip_width = 480 };

// Coordinates are absolute but for an even shift that makes them small; x1 and y1 lie just outside.
struct Area {
    int32_t x0, y0, x1, y1;
};

// Where samples lie in a buffer, in samples. `origin` is the place of (0, 0), which need not exist.
struct Grid {
    int64_t origin;
    int64_t component_step;
    int32_t row_step;
    int32_t column_step;
};

// One wavelet level of up to four components: the picture on one side, four bands on the other.
struct LevelJob {
    struct Area whole;   // The signal is mirrored at these edges.
    struct Area window;  // The part to compute.
    struct Grid picture;
    struct Grid low;
    struct Grid high;  // HL; LH and HH follow at steps of `band_step`.
    int64_t band_step;
    int32_t low_is_band;  // Whether LL is final, and so in the bands' buffer.
    int32_t picture_is_aligned;
    float scale[4][4];  // By component and orientation; irreversible only.
    uint32_t shift[4];
    int32_t minimum[4];  // The range of the samples without their shift.
    int32_t maximum[4];
    uint32_t sign_magnitude;  // A bit for each component.
    uint32_t picture_number;
    uint32_t checks_range;  // A kernel may check although this is not set, but then reports nothing.
    uint16_t sample_bytes, sample_is_signed;
};

// A team's share of a job. `left` is a multiple of 4 and `top` of 2.
struct LevelTask {
    uint32_t job;
    int32_t left, top, bottom;
};

#ifdef __cplusplus
}
#endif
