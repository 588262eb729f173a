// One row of an affine map between (R, G, B) and the codes of (Y, Cb, Cr): three weights and a constant.
INLINE float mapped(float4 row, float3 values) {
    return fma(row.x, values.x, fma(row.y, values.y, row.z * values.z)) + row.w;
}
