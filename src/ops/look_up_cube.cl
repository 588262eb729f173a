// A colour lies in the tetrahedron whose edges step along the axes in the order of its three fractions.

#include "ops/table_place.cl"

INLINE float3 entry_of(__global const float* table, int index) {
    return (float3)(table[3 * index], table[3 * index + 1], table[3 * index + 2]);
}

// `alpha` is the factor between the two pictures' opaque values.
PIXEL_KERNEL void look_up(Position at, INPUT(source), OUTPUT(target), __global const float* table, int entries,
                          float alpha, float2 domain) {
    const float4 pixel = read(source, at.x, at.y);
    const float3 place = table_places(pixel, domain, entries).xyz;
    const int3 below = min(convert_int3(place), (int3)(entries - 2)), steps = (int3)(1, entries, entries * entries);
    const float3 rest = place - convert_float3(below);
    const float most = fmax(rest.x, fmax(rest.y, rest.z)), least = fmin(rest.x, fmin(rest.y, rest.z));
    const float middle = fmax(fmin(rest.x, rest.y), fmin(fmax(rest.x, rest.y), rest.z));
    const int first = below.x + below.y * steps.y + below.z * steps.z, last = first + 1 + steps.y + steps.z;
    const int second = first + (rest.x == most ? 1 : rest.y == most ? steps.y : steps.z);
    const int third = last - (rest.z == least ? steps.z : rest.y == least ? steps.y : 1);
    const float3 colour = (1 - most) * entry_of(table, first) + (most - middle) * entry_of(table, second) +
                          (middle - least) * entry_of(table, third) + least * entry_of(table, last);
    write(target, ((float4)(colour, pixel.w * alpha)));
}
