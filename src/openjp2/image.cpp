#include "openjp2/image.hpp"

#include <sys/mman.h>

#include <cstring>
#include <utility>

namespace pelwave::openjp2 {

namespace {

opj_image_t* create_image(std::span<const opj_image_cmptparm_t> wanted, OPJ_COLOR_SPACE space,
                          bool has_samples) noexcept {
    try {
        OwnedImage image(allocate_zeros<opj_image_t>(1));
        image->color_space = space;
        reset_components(*image, wanted.size());
        for (std::size_t c = 0; c < wanted.size(); ++c) {
            const opj_image_cmptparm_t& from = wanted[c];
            opj_image_comp_t& to = image->comps[c];
            std::tie(to.dx, to.dy, to.w, to.h, to.x0, to.y0, to.prec, to.sgnd) =
                std::tie(from.dx, from.dy, from.w, from.h, from.x0, from.y0, from.prec, from.sgnd);
            if (!has_samples) continue;
            allocate_samples(to);
            std::fill_n(to.data, std::size_t{to.w} * to.h, 0);
        }
        return image.release();
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

}  // namespace

void reset_components(opj_image_t& image, std::size_t count) {
    for (opj_image_comp_t& component : components_of(image))
        opj_image_data_free(std::exchange(component.data, nullptr));
    if (image.comps != nullptr && image.numcomps == count) return;
    std::free(std::exchange(image.comps, allocate_zeros<opj_image_comp_t>(count)));
    image.numcomps = count;
}

void set_area(opj_image_t& image, const Rect& area, std::uint32_t reduce) {
    std::tie(image.x0, image.y0, image.x1, image.y1) = std::tie(area.x0, area.y0, area.x1, area.y1);
    for (opj_image_comp_t& component : components_of(image)) {
        const Rect full = area.subsampled(std::max(component.dx, 1U), std::max(component.dy, 1U));
        component.x0 = full.x0;
        component.y0 = full.y0;
        component.w = full.band(reduce).width();
        component.h = full.band(reduce).height();
        component.factor = reduce;
    }
}

void allocate_samples(opj_image_comp_t& component) {
    const std::size_t samples = std::size_t{component.w} * component.h;
    if (samples > SIZE_MAX / sizeof(OPJ_INT32)) throw std::bad_alloc();
    component.data = static_cast<OPJ_INT32*>(opj_image_data_alloc(samples * sizeof(OPJ_INT32)));
    if (component.data == nullptr && samples > 0) throw std::bad_alloc();
}

}  // namespace pelwave::openjp2

using namespace pelwave::openjp2;

void* opj_image_data_alloc(OPJ_SIZE_T size) {
    // Huge pages spare a large picture most of its page faults.
    constexpr std::size_t huge_page = 2 << 20;
    const bool is_large = size >= 16 * huge_page;
    void* memory = nullptr;
    if (size == 0 || posix_memalign(&memory, is_large ? huge_page : 16, size) != 0) return nullptr;
    if (is_large) madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

void opj_image_data_free(void* ptr) {
    std::free(ptr);
}

opj_image_t* opj_image_create(OPJ_UINT32 numcmpts, opj_image_cmptparm_t* cmptparms, OPJ_COLOR_SPACE clrspc) {
    return create_image({cmptparms, numcmpts}, clrspc, true);
}

opj_image_t* opj_image_tile_create(OPJ_UINT32 numcmpts, opj_image_cmptparm_t* cmptparms, OPJ_COLOR_SPACE clrspc) {
    return create_image({cmptparms, numcmpts}, clrspc, false);
}

void opj_image_destroy(opj_image_t* image) {
    if (image == nullptr) return;
    for (const opj_image_comp_t& component : components_of(*image)) opj_image_data_free(component.data);
    std::free(image->comps);
    std::free(image->icc_profile_buf);
    std::free(image);
}
