// What the host tells the kernels that make cinema frames. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// The taps of one axis lie in a table of words: for each new sample, its first source and then `taps` weights.
struct Taps {
    uint32_t first_word, taps;
};

enum SourceSample { source_u8, source_u16, source_half, source_float };

// A band of one component. Its places are counted in samples, and its rows from the component's top.
struct SourceBand {
    int64_t origin;  // The place of row 0, which need not be there.
    int32_t row_step, column_step;
    uint32_t first_row, rows;
    uint32_t sample;
    float scale;          // To a range of 0 to 1.
    uint32_t first_wide;  // Where its rows lie once they have their new width.
    struct Taps across, down;
};

struct CinemaJob {
    struct SourceBand sources[3];
    uint32_t left, top, width, height;  // Of the picture within its container.
    uint32_t container_width;
    uint32_t first_row, rows;  // Of the container, that are made.
    uint32_t row_step, plane_step;
};

#ifdef __cplusplus
}
#endif
