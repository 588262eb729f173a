// From the planes of decoded components to what the caller wants: palettes, any order, and the way to sRGB.
// The work-items along the second axis share a job's pixels.

#include "codec/decode/render_jobs.h"

INLINE long place_in(struct Plane plane, uint x, uint y) {
    return plane.first + (long)y * plane.row_step + (long)x * plane.column_step;
}

// A signed value comes with its sign extended.
INLINE uint read_channel(__global const uchar* planes, __global const uint* palettes, struct ChannelInput input, uint x,
                         uint y) {
    const long at = place_in(input.plane, x, y);
    const uint bytes = input.plane.sample_bytes, spare = 32 - 8 * bytes;
    uint value = bytes == 1   ? planes[at]
                 : bytes == 2 ? ((__global const ushort*)planes)[at]
                              : ((__global const uint*)planes)[at];
    if (input.is_signed) value = as_int(value << spare) >> spare;
    if (input.entries == 0) return value;
    return palettes[input.first_entry + (input.is_signed && as_int(value) < 0 ? 0 : min(value, input.entries - 1))];
}

INLINE void write_plane(__global uchar* target, struct Plane plane, uint x, uint y, uint value) {
    const long at = place_in(plane, x, y);
    if (plane.sample_bytes == 1) target[at] = value;
    if (plane.sample_bytes == 2) ((__global ushort*)target)[at] = value;
    if (plane.sample_bytes == 4) ((__global uint*)target)[at] = value;
}

__kernel void copy_channels(__global const struct CopyJob* restrict jobs, uint first_job,
                            __global const uchar* restrict planes, __global const uint* restrict palettes,
                            __global uchar* restrict target, long start, __global const long* restrict distances) {
    const struct CopyJob job = jobs[first_job + get_global_id(0)];
    target += start + (job.picture_number == 0 ? 0 : distances[job.picture_number]);
    for (uint pixel = get_global_id(1); pixel < job.width * job.height; pixel += get_global_size(1)) {
        const uint x = pixel % job.width, y = pixel / job.width;
        write_plane(target, job.to, x, y, read_channel(planes, palettes, job.from, x, y));
    }
}

INLINE uint sampled(struct Sampling axis, uint i) {
    return clamp((axis.start + (long)i * axis.step) / axis.spacing, 0L, (long)axis.last);
}

// An integer's range becomes 0 to 1.
INLINE float read_value(__global const uchar* planes, __global const uint* palettes,
                        __global const struct SrgbInput* input, uint x, uint y) {
    const uint bits =
        read_channel(planes, palettes, input->channel, sampled(input->across, x), sampled(input->down, y));
    const ushort low = bits;
    if (input->kind == half_value) return vload_half(0, (const half*)&low);
    if (input->kind == float_value) return as_float(bits);
    return (input->kind == signed_value ? as_int(bits) + input->middle : bits) * input->scale;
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

INLINE float4 add_curves(__global const float4* table, uint nodes, uint colours, float4 colour) {
    float4 sum = 0;
    for (uint i = 0; i < colours; ++i, colour = colour.yzwx)
        sum += look_up(table + i * nodes, nodes, 1, (float4)(colour.x, 0, 0, 0));
    return sum;
}

// For values from 2^-24 to 1, within a millionth. Drivers' own powr differ in their last bits.
INLINE float4 to_the_power(float4 values, float exponent) {
    const float log2_terms[] = {0.0147788938f, -0.0768496151f, 0.190422525f, -0.323117505f,
                                0.47250028f,   -0.720386794f,  1.44265213f,  3.19128817e-7f};
    const float exp2_terms[] = {0.00189510797f, 0.00894621981f, 0.0558632705f,
                                0.240140778f,   0.693154618f,   0.999999896f};
    const float4 mantissa = as_float4((as_int4(values) & 0x7FFFFF) | as_int(1.0f)) - 1;
    float4 logarithm = 0, power = 0;
    UNROLLED for (int i = 0; i < 8; ++i) logarithm = fma(logarithm, mantissa, (float4)log2_terms[i]);
    logarithm = (logarithm + convert_float4((as_int4(values) >> 23) - 127)) * exponent;
    const float4 whole = floor(logarithm);
    UNROLLED for (int i = 0; i < 6; ++i) power = fma(power, logarithm - whole, (float4)exp2_terms[i]);
    return as_float4(as_int4(power) + convert_int4(whole) * (1 << 23));
}

INLINE float4 with_srgb_curve(float4 light) {
    light = within_unit(light);
    return select(1.055f * to_the_power(light, 1 / 2.4f) - 0.055f, 12.92f * light, light <= 0.0031308f);
}

// Unlike dot, it rounds alike on every device.
INLINE float weighted(__global const float* row, float4 colour) {
    return fma(row[0], colour.x, fma(row[1], colour.y, fma(row[2], colour.z, row[3])));
}

__kernel void finish_as_srgb(__global const struct SrgbJob* restrict jobs, uint first_job,
                             __global const uchar* restrict planes, __global const uint* restrict palettes,
                             __global const float4* restrict table, __global uchar* restrict target, long start,
                             __global const long* restrict distances) {
    __global const struct SrgbJob* job = jobs + first_job + get_global_id(0);
    target += start + (job->picture_number == 0 ? 0 : distances[job->picture_number]);
    for (uint pixel = get_global_id(1); pixel < job->width * job->height; pixel += get_global_size(1)) {
        const uint x = pixel % job->width, y = pixel / job->width;
        float values[5] = {0};
        for (uint i = 0; i < job->colours + job->has_alpha; ++i)
            values[i] = read_value(planes, palettes, job->inputs + i, x, y);
        const float alpha = values[job->colours];
        values[job->colours] = 0;
        float4 colour = vload4(0, values);

        if (job->has_matrix) {
            colour.xyz = (float3)(weighted(job->matrix, colour), weighted(job->matrix + 4, colour),
                                  weighted(job->matrix + 8, colour));
        }
        if (job->is_premultiplied && alpha > 0) colour /= alpha;
        if (job->way == through_curves) {
            colour = add_curves(table, job->nodes, job->colours, colour);
        } else if (job->way == through_grid) {
            colour = look_up(table, job->nodes, job->colours, colour);
        } else if (job->colours == 1) {
            colour = colour.xxxx;
        }
        if (job->way == from_inks) colour = within_unit(1 - colour) * (1 - colour.w);
        if (job->way >= from_linear) colour = with_srgb_curve(colour);

        colour.w = alpha;
        const uint4 finished = convert_uint4_rte(255 * within_unit(colour));
        write_plane(target, job->outputs[0], x, y, finished.x);
        write_plane(target, job->outputs[1], x, y, finished.y);
        write_plane(target, job->outputs[2], x, y, finished.z);
        write_plane(target, job->outputs[3], x, y, finished.w);
    }
}
