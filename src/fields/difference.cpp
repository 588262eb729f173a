#include <pelwave/field_difference.hpp>

#include <algorithm>
#include <array>

#include "fields/frames.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "support/arithmetic.hpp"

namespace pelwave {

using namespace detail;

namespace {

void check_result(const char* name, const Shape& given, const Shape& wanted) {
    if (given.extent == wanted.extent && same_pixels(given, wanted)) return;
    fail(ErrorKind::argument, "these frames need {} of {}, not {}", name, to_string(wanted), to_string(given));
}

}  // namespace

Shape field_difference_shape(const Shape& frames) {
    check_grey_frames(frames);
    return resized(frames, {frames.extent.width, frames.extent.height / 2, frames.extent.depth});
}

void field_difference(const Device& device, const Input& frames, const Output& map) {
    check_result("a map", map.shape(), field_difference_shape(frames.shape()));
    PixelKernel::built_in(device, "fields/difference_map.cl", {.footprint = blocks_of({1, 2}), .pixels_per_call = 16})
        .run({frames, map});
}

Image field_difference(const Image& frames) {
    Image map = image_like(frames, field_difference_shape(frames.shape()));
    field_difference(frames.device(), frames, map);
    return map;
}

Shape field_block_sums_shape(const Shape& frames, Extent block) {
    // The sum of the largest block of 16-bit differences fits an int.
    constexpr std::size_t longest = 256;
    if (block.pixels() == 0 || block.width > longest || block.height > longest || block.height % 2 != 0) {
        fail(ErrorKind::argument, "a block is 1 to {0} pixels wide and an even 2 to {0} high, not {1}x{2}", longest,
             block.width, block.height);
    }
    const Extent map = field_difference_shape(frames).extent;
    return {{divide_up(map.width, block.width), divide_up(map.height, block.height / 2), map.depth},
            Format(SampleType::u32),
            1,
            frames.dimensions};
}

void field_block_sums(const Device& device, const Input& frames, const Output& sums, Extent block) {
    check_result("block sums", sums.shape(), field_block_sums_shape(frames.shape(), block));
    PixelKernel::built_in(device, "fields/block_sums.cl", {.footprint = blocks_of(block)})
        .run({frames, sums, std::array{block.width, block.height / 2}});
}

Image field_block_sums(const Image& frames, Extent block) {
    Image sums(frames.device(), field_block_sums_shape(frames.shape(), block), {Storage::buffer});
    field_block_sums(frames.device(), frames, sums, block);
    return sums;
}

Shape field_totals_shape(const Shape& frames) {
    check_grey_frames(frames);
    return {{1, 1, frames.extent.depth}, Format(SampleType::i64), 1, frames.dimensions};
}

void field_totals(const Device& device, const Input& frames, const Output& totals) {
    check_result("totals", totals.shape(), field_totals_shape(frames.shape()));
    constexpr Extent first_block{16, 32};
    Image sums(device, field_block_sums_shape(frames.shape(), first_block), {Storage::buffer});
    field_block_sums(device, frames, sums, first_block);
    if (sums.shape().extent.pixels() == 0) {
        const Image zeros(device, totals.shape(), {Storage::buffer});
        fill(zeros, {0});
        return copy(device, zeros, totals);
    }
    // A few short rounds take a GPU less time than one long one, or than atomics on so few totals.
    const PixelKernel add_up = PixelKernel::built_in(device, "fields/add_up.cl");
    for (;;) {
        const Extent size = sums.shape().extent;
        const std::size_t rows = std::min<std::size_t>(size.height, 16);
        const std::array block{32 / rows, rows};
        const Extent fewer{divide_up(size.width, block[0]), divide_up(size.height, block[1]), size.depth};
        const Footprint reach = blocks_of({block[0], block[1]});
        if (fewer == totals.shape().extent) return add_up.run({sums, totals, block}, reach);
        Image next(device, resized(totals.shape(), fewer), {Storage::buffer});
        add_up.run({sums, next, block}, reach);
        sums = std::move(next);
    }
}

std::vector<std::uint64_t> field_totals(const Device& device, const Input& frames) {
    const Shape shape = field_totals_shape(frames.shape());
    std::vector<std::uint64_t> totals(shape.extent.depth);
    field_totals(device, frames, WritableView(std::as_writable_bytes(std::span(totals)), shape));
    return totals;
}

}  // namespace pelwave
