// Where values lie among a table's entries. `domain` is the value at the first, and the entries in a span of 1.

INLINE float4 table_places(float4 values, float2 domain, int entries) {
    return fmin(fmax((values - domain.x) * domain.y, (float4)0), (float4)(entries - 1));
}
