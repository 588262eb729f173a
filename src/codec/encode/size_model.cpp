#include "codec/encode/size_model.hpp"

#include <cmath>

#include <fmt/core.h>

#include "device/kernel_types.hpp"

namespace pelwave::detail {

namespace {

/// The binary logarithms of the bins' edges.
const std::array<double, magnitude_bins + 1>& bin_edges() {
    static const auto edges = [] {
        std::array<double, magnitude_bins + 1> made{};
        for (int bin = 0; bin <= magnitude_bins; ++bin) {
            const int octave = lowest_octave + bin / bins_per_octave;
            made.at(bin) = octave + std::log2(1 + static_cast<double>(bin % bins_per_octave) / +bins_per_octave);
        }
        return made;
    }();
    return edges;
}

}  // namespace

void SizeModel::add(const MagnitudeCounts& counts, double weight) {
    for (std::size_t bin = 0; bin < magnitude_bins; ++bin) {
        samples_[bin] += weight * counts.samples[bin];
        quads_[bin] += weight * counts.quads[bin];
    }
}

double SizeModel::bytes_at(double step) const {
    // Besides its magnitude's own bits. These are fitted to HT on photographs.
    constexpr double bits_per_sample = 2.3;
    constexpr double bits_per_quad = 4.25;
    const double least = std::log2(step);
    const auto& edges = bin_edges();
    double bits = 0;
    for (int bin = magnitude_bins - 1; bin >= 0 && edges[bin + 1] > least; --bin) {
        const double low = std::max(edges[bin], least);
        const double high = edges[bin + 1];
        bits += (high - low) / (high - edges[bin]) *
                (samples_[bin] * ((low + high) / 2 - least + bits_per_sample) + quads_[bin] * bits_per_quad);
    }
    return bits / 8;
}

double SizeModel::step_for(double bytes, double finest) const {
    double fine = std::log2(finest);
    double coarse = bin_edges().back();
    while (coarse - fine > 1e-3) {
        const double middle = (fine + coarse) / 2;
        (bytes_at(std::exp2(middle)) > bytes ? fine : coarse) = middle;
    }
    return std::exp2(fine);
}

MagnitudeCounter::MagnitudeCounter(DeviceState& device, const BlockBatch& batch, const std::vector<float>& index_errors,
                                   std::uint32_t row_stride)
    : device_(device),
      kernel_(device.sized_kernel("codec/encode/count_magnitudes.cl", "count_magnitudes",
                                  fmt::format("-DINDEX={}", kernel_type(batch.index_type)), counting_items)),
      block_count_(static_cast<std::uint32_t>(batch.blocks.size())),
      row_stride_(row_stride),
      groups_(std::min<std::size_t>(
          divide_up<std::size_t>(block_count_, divide_up<std::size_t>(kernel_.group_size, items_per_block)),
          device.info().limits.compute_units)) {
    std::vector<CountedBlock> blocks;
    blocks.reserve(block_count_);
    for (const QuantisedBlock& block : batch.blocks) {
        blocks.push_back({block.offset, block.row_step, block.width, block.height, index_errors[blocks.size()], 0});
    }
    blocks_ = device.upload_table(blocks);
    device.reserve(counts_, groups_ * sizeof(MagnitudeCounts));
    device.reserve(host_counts_, groups_ * sizeof(MagnitudeCounts));
}

void MagnitudeCounter::count(Queue& queue, const Buffer& indices, SizeModel& model) {
    device_.in_turn([&] {
        queue.launch("count magnitudes", kernel_.kernel, {groups_, kernel_.group_size},
                     {blocks_, block_count_, row_stride_, indices, counts_});
        queue.read("count magnitudes", counts_, host_counts_.data(), Rows::run(groups_ * sizeof(MagnitudeCounts)));
    });
    queue.finish();
    const auto* counts = reinterpret_cast<const MagnitudeCounts*>(host_counts_.data());
    for (std::size_t group = 0; group < groups_; ++group) model.add(counts[group], row_stride_ / 2.0);
}

}  // namespace pelwave::detail
