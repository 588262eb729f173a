#pragma once

#include <openjpeg.h>

#include <cstdlib>
#include <memory>
#include <span>

#include "support/rect.hpp"

// Callers free, resize and replace the parts of an image with C's own functions, so all of them come from malloc.
namespace pelwave::openjp2 {

using detail::Rect;

struct ImageDeleter {
    void operator()(opj_image_t* image) const { opj_image_destroy(image); }
};

using OwnedImage = std::unique_ptr<opj_image_t, ImageDeleter>;

template <typename Item>
Item* allocate_zeros(std::size_t count) {
    void* const memory = std::calloc(std::max<std::size_t>(count, 1), sizeof(Item));
    if (memory == nullptr) throw std::bad_alloc();
    return static_cast<Item*>(memory);
}

inline std::span<opj_image_comp_t> components_of(const opj_image_t& image) {
    return {image.comps, image.comps == nullptr ? 0 : image.numcomps};
}

inline Rect area_of(const opj_image_t& image) {
    return {image.x0, image.y0, image.x1, image.y1};
}

/// Frees their samples, and gives the image so many components. Their array stays if it has the size.
void reset_components(opj_image_t& image, std::size_t count);
/// Also gives each component its corner and its size.
void set_area(opj_image_t& image, const Rect& area, std::uint32_t reduce);
/// They are unset at first.
void allocate_samples(opj_image_comp_t& component);

}  // namespace pelwave::openjp2
