// RGB to Y'CbCr and back. Chroma is filtered linearly both ways, and the edge samples repeat.

#include "image/samples.cl"
#include "ops/video_job.h"

INLINE float weighted(const float* weights, float3 values) {
    return fma(weights[0], values.s0, fma(weights[1], values.s1, weights[2] * values.s2));
}

INLINE long3 clamped(const struct SampleAccess* image, long x, long y, long z) {
    return (long3)(clamp(x, 0L, image->width - 1L), clamp(y, 0L, image->height - 1L), z);
}

INLINE float3 load_rgb(__global const uchar* rgb, const struct VideoJob* job, long x, long y, long z) {
    const long3 pixel = clamped(&job->rgb, x, y, z);
    return (float3)(load_value(rgb, &job->rgb, pixel, 0), load_value(rgb, &job->rgb, pixel, 1),
                    load_value(rgb, &job->rgb, pixel, 2));
}

// The colour at a chroma sample's place in one row.
INLINE float3 rgb_across(__global const uchar* rgb, const struct VideoJob* job, long x, long y, long z) {
    if (!job->halved_across) return load_rgb(rgb, job, x, y, z);
    const float3 first = load_rgb(rgb, job, 2 * x, y, z), second = load_rgb(rgb, job, 2 * x + 1, y, z);
    return 0.5f * (first + (job->left_sited ? 0.5f * (load_rgb(rgb, job, 2 * x - 1, y, z) + second) : second));
}

// A work-item for each pixel. Those within the chroma's size write a chroma sample too.
__kernel void rgb_to_video(struct VideoJob job, __global const uchar* restrict rgb, __global uchar* restrict luma,
                           __global uchar* restrict chroma) {
    const long3 at = pixel_of(&job.luma, get_global_id(0));
    if (at.z >= job.luma.depth) return;
    store_value(luma, &job.luma, at, 0, weighted(job.forward[0], load_rgb(rgb, &job, at.x, at.y, at.z)) + job.zeros[0]);
    if (at.x >= job.chroma.width || at.y >= job.chroma.height) return;

    float3 colour = rgb_across(rgb, &job, at.x, at.y << job.halved_down, at.z);
    if (job.halved_down) colour = 0.5f * (colour + rgb_across(rgb, &job, at.x, 2 * at.y + 1, at.z));
    store_value(chroma, &job.chroma, at, 0, weighted(job.forward[1], colour) + job.zeros[1]);
    store_value(chroma, &job.chroma, at, 1, weighted(job.forward[2], colour) + job.zeros[2]);
}

INLINE float2 load_chroma(__global const uchar* chroma, const struct VideoJob* job, long x, long y, long z) {
    const long3 sample = clamped(&job->chroma, x, y, z);
    return (float2)(load_value(chroma, &job->chroma, sample, 0), load_value(chroma, &job->chroma, sample, 1));
}

// The chroma at a pixel's column, in one row of chroma.
INLINE float2 chroma_across(__global const uchar* chroma, const struct VideoJob* job, long x, long y, long z) {
    const float2 own = load_chroma(chroma, job, x >> job->halved_across, y, z);
    if (!job->halved_across) return own;
    const float2 other = load_chroma(chroma, job, x / 2 + (x % 2 == 1 ? 1 : -1), y, z);
    return own + (job->left_sited ? 0.5f * (x % 2) : 0.25f) * (other - own);
}

__kernel void video_to_rgb(struct VideoJob job, __global uchar* restrict rgb, __global const uchar* restrict luma,
                           __global const uchar* restrict chroma) {
    const long3 at = pixel_of(&job.luma, get_global_id(0));
    if (at.z >= job.luma.depth) return;
    float2 colour = chroma_across(chroma, &job, at.x, at.y >> job.halved_down, at.z);
    if (job.halved_down) {
        colour += 0.25f * (chroma_across(chroma, &job, at.x, at.y / 2 + (at.y % 2 == 1 ? 1 : -1), at.z) - colour);
    }
    const float3 codes =
        (float3)(load_value(luma, &job.luma, at, 0), colour) - (float3)(job.zeros[0], job.zeros[1], job.zeros[2]);
    UNROLLED for (uint c = 0; c < 3; ++c) store_value(rgb, &job.rgb, at, c, weighted(job.inverse[c], codes));
    if (job.rgb.components == 4) store_opaque_alpha(rgb, &job.rgb, at);
}
