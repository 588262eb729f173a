// What the host tells the kernels that make outputs of decoded components. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// Counted in samples, from the piece's first one.
struct Plane {
    int64_t first;
    int32_t row_step, column_step;
    uint32_t sample_bytes;
};

struct ChannelInput {
    struct Plane plane;
    uint32_t is_signed;             // The component, which may be an index.
    uint32_t first_entry, entries;  // In the palettes; 0 entries without one.
};

struct CopyJob {
    struct ChannelInput from;
    struct Plane to;
    uint32_t width, height;
    uint32_t picture_number;
};

// Along one axis, output i takes the input's sample (start + i * step) / spacing, within 0 and `last`.
struct Sampling {
    int32_t start, step, spacing, last;
};

enum ValueKind { unsigned_value, signed_value, half_value, float_value };

struct SrgbInput {
    struct ChannelInput channel;
    struct Sampling across, down;
    uint32_t kind;
    float middle;  // Half of the integers' range.
    float scale;
};

// From `from_linear` on, they give linear light.
enum ColourWay { as_they_are, from_inks, from_linear, through_curves, through_grid };

struct SrgbJob {
    struct SrgbInput inputs[5];  // The colours, then alpha.
    struct Plane outputs[4];     // One whose `sample_bytes` are 0 is left out.
    uint32_t width, height;
    uint32_t colours, has_alpha, is_premultiplied;
    uint32_t picture_number;
    uint32_t way;
    uint32_t has_matrix;
    float matrix[12];  // It comes first: three rows of weights for the first three colours, each with an offset.
    uint32_t nodes;    // Along each colour of the table.
};

#ifdef __cplusplus
}
#endif
