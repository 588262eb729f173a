// Reads and writes single samples of any format. A stored number travels as a long; a float's as its bits.

#include "image/sample_access.h"

// The pixel of a work-item that counts through the whole image; z is past the depth beyond its end.
INLINE long3 pixel_of(const struct SampleAccess* image, ulong index) {
    const ulong row = index / image->width;
    return (long3)(index % image->width, row % image->height, row / image->height);
}

// Components count red first.
INLINE long byte_place(const struct SampleAccess* image, long3 pixel, uint component) {
    const uint stored = image->blue_first && component < 3 ? 2 - component : component;
    return image->offset + pixel.x * image->pixel_step + pixel.y * image->row_step + pixel.z * image->slice_step +
           stored * image->component_step;
}

INLINE long load_number(__global const uchar* buffer, const struct SampleAccess* image, long3 pixel, uint component) {
    __global const uchar* at = buffer + byte_place(image, pixel, component);
    const bool is_signed = image->minimum < 0;
    if (image->sample_bytes == 1) return is_signed ? (long)*(__global const char*)at : (long)*at;
    if (image->sample_bytes == 2)
        return is_signed ? (long)*(__global const short*)at : (long)*(__global const ushort*)at;
    if (image->sample_bytes == 4) return is_signed ? (long)*(__global const int*)at : (long)*(__global const uint*)at;
    return *(__global const long*)at;
}

INLINE void store_number(__global uchar* buffer, const struct SampleAccess* image, long3 pixel, uint component,
                         long number) {
    __global uchar* at = buffer + byte_place(image, pixel, component);
    if (image->sample_bytes == 1) *at = number;
    if (image->sample_bytes == 2) *(__global ushort*)at = number;
    if (image->sample_bytes == 4) *(__global uint*)at = number;
    if (image->sample_bytes == 8) *(__global long*)at = number;
}

// Hardware conversions may lose a NaN's sign and payload, so those go by their bits.
INLINE float float_of_half(ushort bits) {
    if ((bits & 0x7FFF) > 0x7C00) return as_float((uint)(bits & 0x8000) << 16 | 0x7F800000 | (bits & 0x3FF) << 13);
    return vload_half(0, (const half*)&bits);
}

INLINE ushort half_of_float(uint bits) {
    if ((bits & 0x7FFFFFFF) > 0x7F800000) return (bits >> 16 & 0x8000) | 0x7C00 | max(bits >> 13 & 0x3FF, 1u);
    ushort result;
    vstore_half_rte(as_float(bits), 0, (half*)&result);
    return result;
}

INLINE float value_of(const struct SampleAccess* image, long number) {
    if (image->number == number_is_float) return as_float((uint)number);
    if (image->number == number_is_half) return float_of_half(number);
    const float whole = number;
    if (image->number != number_is_normalised) return fma(whole, image->scale, image->value_offset);
    // One correction makes the product the rightly rounded quotient, so that the largest number gives just 1.
    const float guess = whole * image->scale;
    return fmax(fma(fma(-guess, image->reciprocal, whole), image->scale, guess), -1.0f);
}

INLINE long number_of(const struct SampleAccess* image, float value) {
    if (image->number == number_is_float) return as_uint(value);
    if (image->number == number_is_half) return half_of_float(as_uint(value));
    const float scaled = rint((value - image->value_offset) * image->reciprocal);
    // As floats the limits may be rounded outwards, so they are taken from the integers.
    const long least = image->number == number_is_normalised ? max(image->minimum, -image->maximum) : image->minimum;
    if (isnan(scaled)) return 0;
    return scaled <= (float)least ? least : scaled >= (float)image->maximum ? image->maximum : (long)scaled;
}

INLINE float load_value(__global const uchar* buffer, const struct SampleAccess* image, long3 pixel, uint component) {
    return value_of(image, load_number(buffer, image, pixel, component));
}

INLINE void store_value(__global uchar* buffer, const struct SampleAccess* image, long3 pixel, uint component,
                        float value) {
    store_number(buffer, image, pixel, component, number_of(image, value));
}

INLINE void store_opaque_alpha(__global uchar* buffer, const struct SampleAccess* image, long3 pixel) {
    store_number(buffer, image, pixel, 3, image->number == number_is_integer ? image->maximum : number_of(image, 1));
}
