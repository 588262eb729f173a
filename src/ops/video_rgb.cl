// Y'CbCr to RGB, with chroma filtered linearly. Defines: HALVED_ACROSS, HALVED_DOWN and LEFT_SITED.

#include "ops/video_matrix.cl"

// The chroma at a pixel's column, in one row of chroma.
INLINE float2 chroma_across(INPUT(chroma), int x, int y) {
    const float2 own = read(chroma, x >> HALVED_ACROSS, y).xy;
    if (!HALVED_ACROSS) return own;
    const float2 other = read(chroma, (x >> 1) + (x & 1 ? 1 : -1), y).xy;
    return own + (LEFT_SITED ? 0.5f * (x & 1) : 0.25f) * (other - own);
}

PIXEL_KERNEL void video_to_rgb(Position at, INPUT(luma), INPUT(chroma), OUTPUT(rgb), float3 zeros, float4 red,
                               float4 green, float4 blue) {
    float2 colour = chroma_across(PASS(chroma), at.x, at.y >> HALVED_DOWN);
    if (HALVED_DOWN) colour += 0.25f * (chroma_across(PASS(chroma), at.x, (at.y >> 1) + (at.y & 1 ? 1 : -1)) - colour);
    const float3 codes = (float3)(read(luma, at.x, at.y).x, colour) - zeros;
    write(rgb, ((float4)(mapped(red, codes), mapped(green, codes), mapped(blue, codes), 1)));
}
