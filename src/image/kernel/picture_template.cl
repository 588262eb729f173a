// The functions of one picture of a pixel kernel, named by OWN. A pixel is four stored numbers, red first; a float's
// are its bits. Coordinates here count from the window's corner.
//
// Defined for each picture: OWN(is_output); OWN(image_axes), which is 0 for a buffer; OWN(greys), the pixels in a
// texel; OWN(halvings_x) and OWN(halvings_y), if it has fewer pixels than calls; OWN(is_wide), if a number needs a
// long; OWN(pixel_unit) and OWN(run_unit), the bytes that aligned accesses can move; and, if SPECIALISED, a constant
// for each field of PixelAccess that FACT names, and OWN(is_flat) for one slice whose row step fits a uint. With
// OWN(is_link) it is one pixel in registers, between two stages of a fused kernel.

#if SPECIALISED || OWN(is_link)
#define FACT(field) OWN(field)
#else
#define FACT(field) access->field
#endif

#if OWN(is_wide)
#define NUMBER long
#else
#define NUMBER int
#endif

#define OWN_RUN (RUN >> OWN(halvings_x))
#define ACCESS const struct PixelAccess* access
#define COMPONENTS (FACT(channels) * FACT(planes))
#define EACH_COMPONENT(c) UNROLLED_IF_SPECIALISED for (int c = 0; c < COMPONENTS; ++c)
// Between the order of memory and red first, either way.
#define REORDERED(c) (FACT(blue_first) && (c) < 3 ? 2 - (c) : (c))

typedef NUMBER OWN(Number);

// `numbers` is an input's window or an output's run.
typedef struct {
    ACCESS;
    PixelCursor* cursor;
    NUMBER* numbers;
} OWN(Picture);

INLINE int OWN(components)(ACCESS) {
    return COMPONENTS;
}

INLINE int OWN(sample_size)(ACCESS) {
    return FACT(sample_bytes);
}

INLINE NUMBER OWN(largest)(ACCESS) {
    return FACT(maximum);
}

#include "image/kernel/numbers_template.cl"

#if OWN(image_axes)
#include "image/kernel/texels_template.cl"
#elif !OWN(is_link)
#include "image/kernel/buffer_template.cl"
#endif

#if OWN(is_output)
#include "image/kernel/output_template.cl"
#else
#include "image/kernel/input_template.cl"
#endif

#undef FACT
#undef NUMBER
#undef ACCESS
#undef OWN_RUN
#undef COMPONENTS
#undef EACH_COMPONENT
#undef REORDERED
#undef OWN
