// From any picture to X'Y'Z' in a cinema container. Each component is resampled from its own size, so that one filter
// scales the picture and brings chroma to full size. A work-item makes a run of neighbouring samples.

#include "codec/colour/convert.cl"
#include "codec/encode/cinema_conversion.h"
#include "device/team.cl"

#define RUN (LANES == 1 ? 1024 : 1)

INLINE float source_at(__global const uchar* samples, uint kind, long place) {
    if (kind == source_u8) return samples[place];
    if (kind == source_u16) return ((__global const ushort*)samples)[place];
    if (kind == source_half) return half_at(((__global const ushort*)samples)[place]);
    return ((__global const float*)samples)[place];
}

// The third axis counts the components.
__kernel void resample_rows(struct CinemaJob job, __global const uchar* restrict samples,
                            __global const int* restrict taps, __global float* restrict wide) {
    const uint component = get_global_id(2), y = get_global_id(1), start = get_global_id(0) * RUN;
    const struct SourceBand band = component == 0 ? job.sources[0] : component == 1 ? job.sources[1] : job.sources[2];
    if (y >= band.rows) return;
    const long row = band.origin + (long)(band.first_row + y) * band.row_step;
    for (uint x = start; x < min(start + RUN, job.width); ++x) {
        __global const int* own = taps + band.across.first_word + x * (band.across.taps + 1);
        const long first = row + (long)own[0] * band.column_step;
        float sum = 0;
        for (int tap = 0; tap < band.across.taps; ++tap)
            sum = fma(as_float(own[tap + 1]), source_at(samples, band.sample, first + tap * band.column_step), sum);
        wide[band.first_wide + y * job.width + x] = sum * band.scale;
    }
}

INLINE float resampled_column(struct SourceBand band, __global const int* taps, __global const float* wide, uint width,
                              uint x, uint y) {
    __global const int* own = taps + band.down.first_word + y * (band.down.taps + 1);
    __global const float* column = wide + band.first_wide + (own[0] - band.first_row) * width + x;
    float sum = 0;
    for (uint tap = 0; tap < band.down.taps; ++tap) sum = fma(as_float(own[tap + 1]), column[tap * width], sum);
    return sum;
}

__kernel void finish_as_xyz(struct CinemaJob job, __global const struct ColourSteps* restrict steps,
                            __global const float4* restrict table, __global const int* restrict taps,
                            __global const float* restrict wide, __global ushort* restrict planes) {
    const uint row = get_global_id(1), y = job.first_row + row - job.top, start = get_global_id(0) * RUN;
    for (uint column = start; column < min(start + RUN, job.container_width); ++column) {
        const uint x = column - job.left;
        int3 codes = 0;
        if (x < job.width && y < job.height) {
            float4 colour = (float4)(resampled_column(job.sources[0], taps, wide, job.width, x, y), 0, 0, 0);
            if (steps->colours > 1) {
                colour.y = resampled_column(job.sources[1], taps, wide, job.width, x, y);
                colour.z = resampled_column(job.sources[2], taps, wide, job.width, x, y);
            }
            codes = convert_int3(converted(steps, table, colour, 1) + 0.5f);
        }
        __global ushort* first = planes + row * job.row_step + column;
        first[0] = codes.x;
        first[job.plane_step] = codes.y;
        first[2 * job.plane_step] = codes.z;
    }
}
