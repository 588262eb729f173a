// Y'CbCr to RGB, with chroma filtered linearly. Defines: HALVED_ACROSS, HALVED_DOWN and LEFT_SITED.

// The chroma at a pixel's column, in one row of chroma.
INLINE float2 chroma_across(INPUT(chroma), int x, int y, float zero) {
    const float2 own = read(chroma, x >> HALVED_ACROSS, y).xy - zero;
    if (!HALVED_ACROSS || (LEFT_SITED && !(x & 1))) return own;
    const float2 other = read(chroma, (x >> 1) + (x & 1 ? 1 : -1), y).xy - zero;
    return fma((float2)(LEFT_SITED ? 0.5f : 0.25f), other - own, own);
}

// `zeros` are the codes of black and of no colour. `weights` are those of Cr in red, Cb and Cr in green, and Cb in
// blue.
PIXEL_KERNEL void video_to_rgb(Position at, INPUT(luma), INPUT(chroma), OUTPUT(rgb), float2 zeros, float gain,
                               float4 weights, float opaque) {
    float2 colour = chroma_across(PASS(chroma), at.x, at.y >> HALVED_DOWN, zeros.y);
    if (HALVED_DOWN) {
        const float2 other = chroma_across(PASS(chroma), at.x, (at.y >> 1) + (at.y & 1 ? 1 : -1), zeros.y);
        colour = fma((float2)0.25f, other - colour, colour);
    }
    const float grey = (read(luma, at.x, at.y).x - zeros.x) * gain;
    write(rgb, ((float4)(fma(weights.s0, colour.y, grey), fma(weights.s1, colour.x, fma(weights.s2, colour.y, grey)),
                         fma(weights.s3, colour.x, grey), opaque)));
}
