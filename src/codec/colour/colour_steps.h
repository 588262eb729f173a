// The way from a picture's colours to the wanted ones. Both C++ and OpenCL C read this file.
#pragma once

#ifdef __cplusplus
#include <cstdint>

namespace pelwave::detail {
#endif

// From `from_linear` on, they give linear light.
enum ColourWay { as_they_are, from_inks, from_linear, through_curves, through_grid };

// Functions of light are sampled at the floats whose low bits are zeros, so that dark values get as many nodes as
// bright ones. A node holds the output's curve, the gain at a luminance, and the gain at a largest component.
enum { darkest_octave = -40, light_octaves = 48, octave_node_bits = 6 };

struct ColourSteps {
    uint32_t colours, is_premultiplied;
    uint32_t has_matrix;
    float matrix[12];  // It comes first: three rows of weights for the first three colours, each with an offset.
    uint32_t way;
    uint32_t nodes;             // Along each colour of the table.
    uint32_t first_light_node;  // Where the functions of light start in the table.
    uint32_t has_gains, has_curve;
    float luminance[4];  // Its weights, and an offset of 0.
    float to_codes[12];  // It comes last, after the curve.
};

#ifdef __cplusplus
}
#endif
