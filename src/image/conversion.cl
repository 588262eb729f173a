// Conversion between formats, and the range of a picture's values.

#include "image/samples.cl"

INLINE long converted(const struct SampleAccess* from, const struct SampleAccess* to, uint way, long number) {
    if (way == convert_by_bits) return number;
    if (way == convert_by_clamping) return clamp(number, to->minimum, to->maximum);
    if (way == convert_by_value) return number_of(to, value_of(from, number));
    const ulong most = from->maximum;
    const long magnitude = (min(abs(number), most) * (ulong)to->maximum + most / 2) / most;
    return number >= 0 ? magnitude : max(-magnitude, to->minimum);
}

__kernel void convert_pixels(struct SampleAccess from, __global const uchar* restrict source, struct SampleAccess to,
                             __global uchar* restrict target, uint way) {
    const long3 pixel = pixel_of(&to, get_global_id(0));
    if (pixel.z >= to.depth) return;
    for (uint c = 0; c < min(from.components, to.components); ++c) {
        store_number(target, &to, pixel, c, converted(&from, &to, way, load_number(source, &from, pixel, c)));
    }
    if (to.components > from.components) store_opaque_alpha(target, &to, pixel);
}

// Each work-item widens its own range by the finite values of its share.
__kernel void widen_ranges(struct SampleAccess image, __global const uchar* restrict source,
                           __global float2* restrict ranges) {
    float2 range = ranges[get_global_id(0)];
    const ulong pixels = (ulong)image.width * image.height * image.depth;
    for (ulong index = get_global_id(0); index < pixels; index += get_global_size(0)) {
        for (uint c = 0; c < image.components; ++c) {
            const float value = load_value(source, &image, pixel_of(&image, index), c);
            if (isfinite(value)) range = (float2)(fmin(range.s0, value), fmax(range.s1, value));
        }
    }
    ranges[get_global_id(0)] = range;
}
