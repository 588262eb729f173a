#pragma once

#include <array>

#include "codec/block_coder.hpp"
#include "codec/encode/magnitudes.h"

namespace pelwave::detail {

/// Foretells the coded bytes at any step, to about a tenth, from how many samples and quads reach it.
class SizeModel {
public:
    /// Each count stands for `weight`.
    void add(const MagnitudeCounts& counts, double weight);

    [[nodiscard]] double bytes_at(double step) const;
    /// The finest step from `finest` up that takes no more.
    [[nodiscard]] double step_for(double bytes, double finest) const;

private:
    std::array<double, magnitude_bins> samples_{};
    std::array<double, magnitude_bins> quads_{};
};

/// Made for one batch, and used again for each frame.
class MagnitudeCounter {
public:
    /// `index_errors` has that of each block. `row_stride` is even.
    MagnitudeCounter(DeviceState& device, const BlockBatch& batch, const std::vector<float>& index_errors,
                     std::uint32_t row_stride);

    /// Waits for the queue.
    void count(Queue& queue, const Buffer& indices, SizeModel& model);

private:
    DeviceState& device_;
    DeviceState::SizedKernel kernel_;
    std::uint32_t block_count_;
    std::uint32_t row_stride_;
    std::size_t groups_;
    Buffer blocks_;
    Buffer counts_;
    PinnedMemory host_counts_;
};

}  // namespace pelwave::detail
