#include "codec/encode/size_model.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

namespace pelwave::detail {

namespace {

/// The binary logarithms of the bins' middles.
const std::array<double, magnitude_bins>& bin_middles() {
    static const auto middles = [] {
        std::array<double, magnitude_bins> made{};
        for (int bin = 0; bin < magnitude_bins; ++bin) {
            const int octave = lowest_octave + bin / bins_per_octave;
            made.at(bin) = octave + std::log2(1 + (bin % bins_per_octave + 0.5) / +bins_per_octave);
        }
        return made;
    }();
    return middles;
}

}  // namespace

void SizeModel::add(const MagnitudeCounts& counts, bool is_sample) {
    all_.add(counts);
    if (is_sample) sample_.add(counts);
}

void SizeModel::Histograms::add(const MagnitudeCounts& counts) {
    for (std::size_t bin = 0; bin < magnitude_bins; ++bin) {
        largest[bin] += counts.largest[bin];
        mean[bin] += counts.mean[bin];
    }
}

double SizeModel::Histograms::bytes_at(double step) const {
    // Fitted to HT on photographs and scans. A run's first bits come as its largest magnitude passes the step, and more
    // with each doubling of its mean from half the step.
    constexpr double first_bits = 7.55;
    constexpr double bits_per_doubling = 9.3;
    const double log_step = std::log2(step);
    const auto& middles = bin_middles();
    double bits = 0;
    for (std::size_t bin = 0; bin < magnitude_bins; ++bin) {
        const double doublings = middles[bin] - log_step;
        bits += largest[bin] * first_bits * std::clamp(2 * doublings, 0.0, 1.0) +
                mean[bin] * bits_per_doubling * std::max(doublings + 1, 0.0);
    }
    return bits / 8;
}

double SizeModel::step_for(double bytes, double finest) const {
    double fine = std::log2(finest);
    double coarse = bin_middles().back() + 1;
    while (coarse - fine > 1e-3) {
        const double middle = (fine + coarse) / 2;
        (bytes_at(std::exp2(middle)) > bytes ? fine : coarse) = middle;
    }
    return std::exp2(fine);
}

MagnitudeCounter::MagnitudeCounter(Workspace& workspace, SampleType index_type, std::span<const Part> parts)
    : device_(workspace.device()),
      kernel_(device_.sized_kernel("codec/encode/count_magnitudes.cl", "count_magnitudes",
                                   fmt::format("-DINDEX_BITS={}", 8 * size_of(index_type)), counting_items)),
      counts_(workspace.buffer("magnitude counts")),
      host_counts_(workspace.pinned("magnitude counts")) {
    std::size_t block_count = 0;
    for (const Part& part : parts) block_count += part.blocks.size();
    blocks_in_group_ = round_up(divide_up<std::size_t>(block_count, 2 * device_.info().limits.compute_units),
                                divide_up<std::size_t>(kernel_.group_size, items_per_block));
    // A work-group stays within a part, which empty blocks fill up.
    std::vector<CountedBlock> blocks;
    for (const Part& part : parts) {
        blocks.insert(blocks.end(), part.blocks.begin(), part.blocks.end());
        blocks.resize(round_up<std::size_t>(blocks.size(), blocks_in_group_));
        groups_.resize(blocks.size() / blocks_in_group_, {part.picture, part.is_sample});
    }
    blocks_ = device_.upload_table(blocks);
}

void MagnitudeCounter::count(Queue& queue, const Buffer& indices, std::span<SizeModel> models) {
    const std::size_t bytes = groups_.size() * sizeof(MagnitudeCounts);
    const Buffer& results = counts_.reserve(bytes);
    std::uint8_t* const on_host = host_counts_.reserve(bytes).data();
    device_.in_turn([&] {
        queue.launch("count magnitudes", kernel_.kernel, {groups_.size(), kernel_.group_size},
                     {blocks_, blocks_in_group_, indices, results});
        queue.read("count magnitudes", results, on_host, Rows::run(bytes));
    });
    queue.finish();
    const auto* counts = reinterpret_cast<const MagnitudeCounts*>(on_host);
    for (const Part& group : groups_) models[group.picture].add(*counts++, group.is_sample);
}

}  // namespace pelwave::detail
