// RGB to Y'CbCr in one pass, with chroma filtered linearly. Defines: HALVED_ACROSS, HALVED_DOWN and LEFT_SITED.

// One row of an affine map from (R, G, B) to a code: three weights and a constant.
INLINE float mapped(float4 row, float3 values) {
    return fma(row.x, values.x, fma(row.y, values.y, fma(row.z, values.z, row.w)));
}

// The colour at a chroma sample's place in one row, times the sum of its weights.
INLINE float3 rgb_across(INPUT(rgb), int x, int y) {
    const float3 own = read(rgb, x, y).xyz;
    if (!HALVED_ACROSS) return own;
    const float3 next = read(rgb, x + 1, y).xyz;
    return LEFT_SITED ? fma((float3)2, own, read(rgb, x - 1, y).xyz + next) : own + next;
}

// Only the first call of each block gives chroma, so the compiler drops that work from the others.
PIXEL_KERNEL void rgb_to_video(Position at, INPUT(rgb), OUTPUT(luma), OUTPUT(chroma), float4 grey, float4 blue,
                               float4 red) {
    write(luma, mapped(grey, read(rgb, at.x, at.y).xyz));
    float3 colour = rgb_across(PASS(rgb), at.x, at.y);
    if (HALVED_DOWN) colour += rgb_across(PASS(rgb), at.x, at.y + 1);
    const float4 mean = (float4)((float3)(1.0f / (1 << (HALVED_ACROSS + LEFT_SITED + HALVED_DOWN))), 1);
    write(chroma, ((float4)(mapped(blue * mean, colour), mapped(red * mean, colour), 0, 0)));
}
