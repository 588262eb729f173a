// From the planes of decoded components to what the caller wants: palettes, any order, and the finished picture.
// The work-items along the second axis share a job's pixels.

#include "codec/colour/convert.cl"
#include "codec/decode/render_jobs.h"

INLINE long place_in(struct Plane plane, uint x, uint y) {
    return plane.first + (long)y * plane.row_step + (long)x * plane.column_step;
}

// NLT of type 4: a table that is interpolated, and then from two's complement to sign and magnitude.
INLINE int nonlinear(__global const uint* table, struct ChannelInput input, int sample) {
    const float place = clamp(fma(sample, input.table_scale, input.table_start), 0.0f, input.entries - 1.0f);
    const uint below = min((uint)place, input.entries - 2);
    const int low = table[below], high = table[below + 1];
    const int value = low + (long)floor(fma(place - below, (float)((long)high - low), 0.5f));
    return value < 0 ? (int)((~0u << (input.table_bits - 1)) - value - 1) : value;
}

// NaNs keep their payload.
INLINE uint widened_half(uint bits) {
    const bool is_finite = (bits & 0x7C00) != 0x7C00;
    return is_finite ? as_uint(half_at(bits)) : (bits & 0x8000) << 16 | 0x7F800000 | (bits & 0x3FF) << 13;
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
    if (input.way == through_palette)
        return palettes[input.first_entry + (input.is_signed && as_int(value) < 0 ? 0 : min(value, input.entries - 1))];
    if (input.way == through_nonlinearity) value = nonlinear(palettes + input.first_entry, input, as_int(value));
    return input.widens_half ? widened_half(value) : value;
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
    const long place = axis.start + (long)i * axis.step;
    // Dividing is slow, and few files need it.
    return clamp(axis.spacing <= 2 ? place >> (axis.spacing - 1) : place / axis.spacing, 0L, (long)axis.last);
}

// An integer's range becomes 0 to 1.
INLINE float read_value(__global const uchar* planes, __global const uint* palettes,
                        __global const struct FinishInput* input, uint x, uint y) {
    const uint bits =
        read_channel(planes, palettes, input->channel, sampled(input->across, x), sampled(input->down, y));
    if (input->kind == half_value) return half_at(bits);
    if (input->kind == float_value) return as_float(bits);
    return (input->kind == signed_value ? as_int(bits) + input->middle : bits) * input->scale;
}

INLINE void write_value(__global uchar* target, struct Plane plane, uint x, uint y, float value, float opaque) {
    ushort half_bits = 0;
    if (opaque == 0) vstore_half_rte(value, 0, (half*)&half_bits);
    const uint bits = opaque > 0                ? (uint)rint(clamp(value, 0.0f, opaque))
                      : plane.sample_bytes == 2 ? half_bits
                                                : as_uint(value);
    write_plane(target, plane, x, y, bits);
}

__kernel void finish_colours(__global const struct FinishJob* restrict jobs, uint first_job,
                             __global const uchar* restrict planes, __global const uint* restrict palettes,
                             __global const float4* restrict table, __global uchar* restrict target, long start,
                             __global const long* restrict distances) {
    __global const struct FinishJob* job = jobs + first_job + get_global_id(0);
    target += start + (job->picture_number == 0 ? 0 : distances[job->picture_number]);
    const uint colours = job->steps.colours;
    for (uint pixel = get_global_id(1); pixel < job->width * job->height; pixel += get_global_size(1)) {
        const uint x = pixel % job->width, y = pixel / job->width;
        float4 colour = (float4)(read_value(planes, palettes, job->inputs, x, y), 0, 0, 0);
        if (colours > 1) colour.y = read_value(planes, palettes, job->inputs + 1, x, y);
        if (colours > 1) colour.z = read_value(planes, palettes, job->inputs + 2, x, y);
        if (colours > 3) colour.w = read_value(planes, palettes, job->inputs + 3, x, y);
        const float alpha = job->has_alpha ? read_value(planes, palettes, job->inputs + colours, x, y) : 0;
        const float3 finished = converted(&job->steps, table, colour, alpha);
        write_value(target, job->outputs[0], x, y, finished.x, job->opaque);
        write_value(target, job->outputs[1], x, y, finished.y, job->opaque);
        write_value(target, job->outputs[2], x, y, finished.z, job->opaque);
        if (job->has_alpha)
            write_value(target, job->outputs[3], x, y, job->opaque > 0 ? job->opaque * fmax(alpha, 0.0f) : alpha,
                        job->opaque);
    }
}
