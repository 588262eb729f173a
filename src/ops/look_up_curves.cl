#include "ops/table_place.cl"

INLINE float on_curve(__global const float* curve, int step, float place) {
    const int below = place;
    const float weight = place - below, first = curve[below * step];
    return weight == 0 ? first : fma(weight, curve[(below + 1) * step] - first, first);
}

PIXEL_KERNEL void look_up(Position at, INPUT(source), OUTPUT(target), __global const float* table, int entries,
                          int curves, float2 domain) {
    const float4 all = table_places(read(source, at.x, at.y), domain, entries);
    const float places[4] = {all.x, all.y, all.z, all.w};
    float values[4] = {0};
    UNROLLED for (int c = 0; c < 4; ++c) {
        const float place = components_of(source) == 1 ? all.x : places[c];
        if (c < components_of(target)) values[c] = on_curve(table + (curves > 1 ? at.plane + c : 0), curves, place);
    }
    write(target, ((float4)(values[0], values[1], values[2], values[3])));
}
