// What the host and the kernel that counts magnitudes share. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// Bins cover the magnitudes from 2^lowest_octave of the samples' range up.
enum { bins_per_octave = 4, magnitude_bins = 160, lowest_octave = -34 };

// Each work-group counts on its own, with so many work-items for a block.
enum { counting_items = 512, items_per_block = 32 };

struct CountedBlock {
    int64_t indices;
    int32_t row_step;
    uint16_t width, height;
    float index_error;  // What an index of 1 is in the picture, as a fraction of the samples' range.
    uint32_t padding;
};

// A run is eight samples of a row, with zeros beyond the block.
struct MagnitudeCounts {
    uint32_t largest[magnitude_bins];  // Runs, by their largest magnitude.
    uint32_t mean[magnitude_bins];     // And by their mean one.
};

#ifdef __cplusplus
}
#endif
