// What the host tells the kernels that make outputs of decoded components. Both C++ and OpenCL C read this file.
#pragma once

#include "codec/colour/colour_steps.h"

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

// What a component's samples go through. A table is in the palettes' buffer.
enum ChannelWay { as_decoded, through_palette, through_nonlinearity };

struct ChannelInput {
    struct Plane plane;
    uint32_t is_signed;  // The component, which may be an index.
    uint32_t way, first_entry, entries;
    float table_scale, table_start;  // From a sample to its place in a non-linearity's table.
    uint32_t table_bits;
    uint32_t widens_half;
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

struct FinishInput {
    struct ChannelInput channel;
    struct Sampling across, down;
    uint32_t kind;
    float middle;  // Half of the integers' range.
    float scale;
};

struct FinishJob {
    struct FinishInput inputs[5];  // The colours, then alpha.
    struct Plane outputs[4];       // One whose `sample_bytes` are 0 is left out.
    uint32_t width, height;
    uint32_t has_alpha;
    uint32_t picture_number;
    float opaque;  // The output's largest code, or 0 if it is of floats.
    struct ColourSteps steps;
};

#ifdef __cplusplus
}
#endif
