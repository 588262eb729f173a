// One pixel's way between colour spaces. Every curve is a table, so all devices give the same floats.

#include "codec/colour/colour_steps.h"

INLINE float half_at(ushort bits) {
    return vload_half(0, (const half*)&bits);
}

// Not a number becomes 0.
INLINE float4 within_unit(float4 values) {
    return fmin(fmax(values, (float4)0), (float4)1);
}

// Interpolates in a grid whose first axis runs fastest.
INLINE float4 look_up(__global const float4* table, uint nodes, uint axes, float4 colour) {
    const float4 place = within_unit(colour) * (nodes - 1), below = fmin(floor(place), (float4)(nodes - 2));
    const float4 beyond = place - below;
    float4 sum = 0;
    for (uint corner = 0; corner < 1u << axes; ++corner) {
        const float4 step = (float4)(corner & 1, corner >> 1 & 1, corner >> 2 & 1, corner >> 3);
        const float4 weight = step * beyond + (1 - step) * (1 - beyond);
        const uint4 node = convert_uint4(below + step);
        sum += weight.x * weight.y * weight.z * weight.w *
               table[node.x + nodes * (node.y + nodes * (node.z + nodes * node.w))];
    }
    return sum;
}

INLINE float4 between_nodes(__global const float4* below, float beyond) {
    return fma((float4)beyond, below[1] - below[0], below[0]);
}

INLINE float4 add_curves(__global const float4* table, uint nodes, uint colours, float4 colour) {
    const float4 place = within_unit(colour) * (nodes - 1);
    const int4 below = min(convert_int4(place), (int4)(nodes - 2));
    const float4 beyond = place - convert_float4(below);
    float4 sum = between_nodes(table + below.x, beyond.x);
    if (colours > 1) sum += between_nodes(table + nodes + below.y, beyond.y);
    if (colours > 1) sum += between_nodes(table + 2 * nodes + below.z, beyond.z);
    if (colours > 3) sum += between_nodes(table + 3 * nodes + below.w, beyond.w);
    return sum;
}

INLINE float4 functions_at(__global const float4* functions, float light) {
    const int darkest = (127 + darkest_octave) << 23, spare_bits = 23 - octave_node_bits;
    const int place = min(as_int(fmax(light, as_float(darkest))) - darkest, (light_octaves << 23) - 1);
    return between_nodes(functions + (place >> spare_bits), low_bits(place, spare_bits) * (1.0f / (1 << spare_bits)));
}

// Unlike dot, it rounds alike on every device.
INLINE float weighted(__global const float* row, float4 colour) {
    return fma(row[0], colour.x, fma(row[1], colour.y, fma(row[2], colour.z, row[3])));
}

INLINE float3 through_matrix(__global const float* rows, float4 colour) {
    return (float3)(weighted(rows, colour), weighted(rows + 4, colour), weighted(rows + 8, colour));
}

// Takes samples whose whole range is 0 to 1, and gives the output's codes, not yet rounded, or its linear light.
INLINE float3 converted(__global const struct ColourSteps* steps, __global const float4* table, float4 colour,
                        float alpha) {
    if (steps->has_matrix) colour.xyz = through_matrix(steps->matrix, colour);
    if (steps->is_premultiplied && alpha > 0) colour /= alpha;
    if (steps->way == through_curves) {
        colour = add_curves(table, steps->nodes, steps->colours, colour);
    } else if (steps->way == through_grid) {
        colour = look_up(table, steps->nodes, steps->colours, colour);
    } else if (steps->colours == 1) {
        colour = colour.xxxx;
    }
    if (steps->way == from_inks) colour = within_unit(1 - colour) * (1 - colour.w);

    __global const float4* functions = table + steps->first_light_node;
    if (steps->has_gains) {
        colour *= functions_at(functions, weighted(steps->luminance, colour)).y;
        colour *= functions_at(functions, fmax(colour.x, fmax(colour.y, colour.z))).z;
    }
    if (steps->has_curve) {
        colour.xyz = (float3)(functions_at(functions, colour.x).x, functions_at(functions, colour.y).x,
                              functions_at(functions, colour.z).x);
    } else if (steps->way >= from_linear) {
        return colour.xyz;
    }
    return through_matrix(steps->to_codes, within_unit(colour));
}
