#include <pelwave/fields.hpp>

#include <algorithm>
#include <cmath>

#include <pelwave/field_difference.hpp>

#include "fields/frames.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"
#include "support/arithmetic.hpp"

namespace pelwave {

using namespace detail;

namespace {

void check_one_frame(const Shape& frame) {
    check_grey_frames(frame);
    if (frame.extent.depth != 1) fail(ErrorKind::argument, "this takes one frame at a time, not {}", to_string(frame));
}

float mean_difference(const Image& frame) {
    const std::size_t pairs = field_difference_shape(frame.shape()).extent.pixels();
    if (pairs == 0) return 0;
    return static_cast<float>(field_totals(frame)[0]) / static_cast<float>(pairs * frame.shape().format.maximum());
}

void add_motion(FieldMeasures& measures, const Image& frame, const Image& before) {
    constexpr std::size_t block = 32;
    constexpr int rows_below = 9;
    const Extent& size = frame.shape().extent;
    if (size.height <= rows_below) return;
    const Extent blocks{divide_up(size.width, block), divide_up(size.height - rows_below, block)};
    std::vector<float> changes(4 * blocks.pixels());
    std::vector<float> gaps(4 * blocks.pixels());
    const Footprint reach = blocks_of({block, block}, rows_below);
    PixelKernel::built_in(frame.device(), "fields/block_motion.cl", {.defines = {{"BLOCK", std::to_string(block)}}})
        .run({frame, before, view(changes, blocks, 4), view(gaps, blocks, 4)}, reach);
    const auto sum_of = [](const std::vector<float>& votes, std::size_t channel) {
        float sum = 0;
        for (std::size_t index = channel; index < votes.size(); index += 4) sum += votes[index];
        return sum;
    };
    measures.motion = sum_of(changes, 0);
    measures.shared_motion = sum_of(changes, 1);
    measures.bottom_lead = sum_of(changes, 2);
    measures.bottom_excess = sum_of(changes, 3);
    measures.noise = std::sqrt(sum_of(gaps, 2));
    if (const float both = sum_of(gaps, 1); both > 0) measures.gap_rise = sum_of(gaps, 0) / both;
}

}  // namespace

float FieldMeasures::combing() const {
    // Where a field repeats, the lead may belong to the frame before.
    return std::max(std::abs(bottom_lead) - std::abs(bottom_excess), 0.0F);
}

FieldMeasures FieldMeter::measure(const Input& frame) {
    const Shape shape = frame.shape();
    check_one_frame(shape);
    if (previous_ && (shape.extent != previous_->shape().extent || shape.format != previous_->shape().format)) {
        fail(ErrorKind::argument, "a frame of {} follows one of {}", to_string(shape), to_string(previous_->shape()));
    }
    if (!current_) current_.emplace(device_, shape, ImageOptions{Storage::buffer});
    if (const auto* host = std::get_if<HostView>(&frame.picture())) {
        upload(*host, *current_);
    } else {
        copy(device_, frame, *current_);
    }
    FieldMeasures measures{.difference = mean_difference(*current_)};
    if (previous_) add_motion(measures, *current_, *previous_);
    std::swap(current_, previous_);
    return measures;
}

void draw_combing(const Device& device, const Input& frame, const Output& picture) {
    check_one_frame(frame.shape());
    const Shape target = picture.shape();
    if (target.components() < 3 || target.components() > 4 || is_plain_integer(target.format)) {
        fail(ErrorKind::argument, "combing is drawn in normalised or float RGB, not {}", to_string(target));
    }
    PixelKernel::built_in(device, "fields/combing.cl", {.halo = 2, .border = Border::clamp}).run({frame, picture});
}

}  // namespace pelwave
