// RGB to Cb and Cr, filtered linearly. Defines: HALVED_ACROSS, HALVED_DOWN and LEFT_SITED.

#include "ops/video_matrix.cl"

// The colour at a chroma sample's place in one row.
INLINE float3 rgb_across(INPUT(rgb), int x, int y) {
    if (!HALVED_ACROSS) return read(rgb, x, y).xyz;
    const float3 first = read(rgb, 2 * x, y).xyz, second = read(rgb, 2 * x + 1, y).xyz;
    return 0.5f * (first + (LEFT_SITED ? 0.5f * (read(rgb, 2 * x - 1, y).xyz + second) : second));
}

PIXEL_KERNEL void rgb_to_chroma(Position at, INPUT(rgb), OUTPUT(chroma), float4 blue, float4 red) {
    float3 colour = rgb_across(PASS(rgb), at.x, HALVED_DOWN ? 2 * at.y : at.y);
    if (HALVED_DOWN) colour = 0.5f * (colour + rgb_across(PASS(rgb), at.x, 2 * at.y + 1));
    write(chroma, ((float4)(mapped(blue, colour), mapped(red, colour), 0, 0)));
}
