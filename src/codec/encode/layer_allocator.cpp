#include "codec/encode/layer_allocator.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>

#include "codec/encode/quantiser_steps.hpp"
#include "codec/mq/jobs.h"
#include "support/radix_sort.hpp"

namespace pelwave::detail {

LayerAllocator::LayerAllocator(const Layout& layout, const MeasuredBlocks& measured, std::size_t picture,
                               const RateTarget& target)
    : blocks_(std::span(measured.blocks).subspan(picture * layout.block_count(), layout.block_count())),
      ends_(measured.ends),
      style_(layout.parameters().defaults.components[0].coding.style) {
    const Parameters& parameters = layout.parameters();
    increments_.reserve(std::transform_reduce(blocks_.begin(), blocks_.end(), std::size_t{0}, std::plus(),
                                              std::mem_fn(&BlockPasses::passes)));
    for (const Precinct& precinct : layout.precincts()) {
        const std::uint16_t c = precinct.component;
        const ComponentParameters& component = parameters.defaults.components[c];
        const bool has_role = parameters.defaults.colour_transform && c < 3;
        const double gain = has_role ? colour_gain(static_cast<ColourRole>(c), component.coding.reversible) : 1;
        for (const BlockGrid& grid : layout.grids_of(precinct)) {
            const double error = gain * target.weights[c][grid.band] *
                                 index_error(component, parameters.size.components[c].bits, grid.band);
            for (std::uint32_t i = 0; i < grid.block_count(); ++i) {
                add_hull(grid.first_block + i, c, target.has_weighted_steps ? 1 : error * error);
            }
        }
    }
    // Slopes within half a per cent count as equal, and a block's increments stay in order.
    radix_sort<2, 8>(std::span(increments_), [](const Increment& increment) {
        return static_cast<std::uint16_t>(~std::bit_cast<std::uint32_t>(std::max(0.0F, increment.slope)) >> 15);
    });
    for (const Increment& increment : increments_) all_bytes_ += increment.bytes;
    nothing_.passes.resize(blocks_.size());
    nothing_.taken.components.resize(parameters.size.components.size());
}

void LayerAllocator::add_hull(std::uint32_t block, std::uint16_t component, double weight) {
    // A block's first passes bring its zero planes and a length into a packet's header.
    constexpr std::uint32_t header_bytes = 2;
    const BlockPasses& passes = blocks_[block];
    const std::size_t first = increments_.size();
    // Of each increment on the hull. A pass of no bytes counts as half of one.
    std::array<double, UINT8_MAX> gains;
    const auto slope_of = [](double gain, std::uint32_t bytes) { return gain / std::max<double>(bytes, 0.5); };

    std::uint32_t length = 0;
    for (int pass = 0; pass < passes.passes; ++pass) {
        const PassEnd& end = ends_[passes.first_end + pass];
        const std::uint32_t new_length = std::max(length, end.length + header_bytes);
        Increment next{0,
                       block,
                       new_length - length,
                       component,
                       static_cast<std::uint8_t>(pass),
                       static_cast<std::uint8_t>(pass + 1)};
        double gain = weight * end.gain;
        while (increments_.size() > first && slope_of(gain, next.bytes) >= increments_.back().slope) {
            gain += gains.at(increments_.size() - 1 - first);
            next.bytes += increments_.back().bytes;
            next.first_pass = increments_.back().first_pass;
            increments_.pop_back();
        }
        next.slope = static_cast<float>(slope_of(gain, next.bytes));
        gains.at(increments_.size() - first) = gain;
        increments_.push_back(next);
        length = new_length;
    }
}

std::int64_t LayerAllocator::bytes_above(double slope) const {
    std::int64_t bytes = 0;
    for (const Increment& increment : increments_) {
        if (increment.slope < slope) break;
        bytes += increment.bytes;
    }
    return bytes;
}

std::int64_t LayerAllocator::bytes_leaving(double error) const {
    std::int64_t bytes = all_bytes_;
    for (auto last = increments_.rbegin(); last != increments_.rend() && error > 0; ++last) {
        error -= last->slope * std::max<double>(last->bytes, 0.5);
        if (error >= 0) bytes -= last->bytes;
    }
    return bytes;
}

PassBytes LayerAllocator::fill(int layer, const PassBytes& budget) {
    layers_.resize(layer);
    layers_.push_back(layer == 0 ? nothing_ : layers_.back());
    std::vector<std::uint8_t>& passes = layers_.back().passes;
    PassBytes& taken = layers_.back().taken;
    // Past the first increment that does not fit, smaller ones fill what is left.
    for (const Increment& increment : increments_) {
        if (taken.total + increment.bytes > budget.total || passes[increment.block] != increment.first_pass) continue;
        std::int64_t& of_component = taken.components[increment.component];
        if (!budget.components.empty() && of_component + increment.bytes > budget.components[increment.component]) {
            continue;
        }
        passes[increment.block] = increment.end_pass;
        taken.total += increment.bytes;
        of_component += increment.bytes;
    }
    return taken;
}

const CodedBlocks& LayerAllocator::coded() {
    coded_.reset(blocks_.size());
    coded_.segments.reserve(blocks_.size() * layers_.size());
    for (std::uint32_t index = 0; index < blocks_.size(); ++index) {
        const BlockPasses& block = blocks_[index];
        CodedBlock& coded = coded_.blocks[index];
        coded.zero_planes = block.zero_planes;
        std::uint32_t start = 0;
        for (int layer = 0; layer < std::ssize(layers_); ++layer) {
            const int end_pass = layers_[layer].passes[index];
            for (int pass = coded.passes; pass < end_pass; ++pass) {
                if (pass + 1 < end_pass && !is_terminated_pass(style_, pass)) continue;
                const std::uint32_t end = std::max(start, ends_[block.first_end + pass].length);
                coded_.append(index, block.offset + start, end - start, pass + 1 - coded.passes, layer);
                start = end;
            }
        }
    }
    return coded_;
}

}  // namespace pelwave::detail
