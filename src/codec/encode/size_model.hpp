#pragma once

#include <array>

#include "codec/block_coder.hpp"
#include "codec/encode/magnitudes.h"

namespace pelwave::detail {

/// Foretells the coded bytes at any step, to a few percent for a photograph, from the magnitudes of runs of eight
/// samples.
class SizeModel {
public:
    /// `is_sample` tells that the counts are of blocks that are `is_in_sample`.
    void add(const MagnitudeCounts& counts, bool is_sample);

    [[nodiscard]] double bytes_at(double step) const { return all_.bytes_at(step); }
    [[nodiscard]] double sample_bytes_at(double step) const { return sample_.bytes_at(step); }
    /// The finest step from `finest` up that takes no more.
    [[nodiscard]] double step_for(double bytes, double finest) const;

private:
    struct Histograms {
        std::array<double, magnitude_bins> largest{};
        std::array<double, magnitude_bins> mean{};

        void add(const MagnitudeCounts& counts);
        [[nodiscard]] double bytes_at(double step) const;
    };

    Histograms all_;
    Histograms sample_;
};

/// Made for one batch, and used again for each frame.
class MagnitudeCounter {
public:
    /// Blocks of one picture that are counted together.
    struct Part {
        std::size_t picture;
        bool is_sample;
        std::vector<CountedBlock> blocks{};
    };

    MagnitudeCounter(Workspace& workspace, SampleType index_type, std::span<const Part> parts);

    /// Adds to the model of each picture. Waits for the queue.
    void count(Queue& queue, const Buffer& indices, std::span<SizeModel> models);

private:
    DeviceState& device_;
    DeviceState::SizedKernel kernel_;
    std::uint32_t blocks_in_group_ = 0;
    /// For each work-group, without its blocks.
    std::vector<Part> groups_;
    Buffer blocks_;
    ScratchBuffer& counts_;
    ScratchPinned& host_counts_;
};

}  // namespace pelwave::detail
