#pragma once

#include <algorithm>

#include <fmt/core.h>

#include "codec/block_coder.hpp"
#include "device/device_state.hpp"
#include "device/discovery.hpp"

namespace pelwave::detail {

/// A batch's blocks in the order of their jobs: first those for the team kernel, then those for the solo kernel.
struct JobOrder {
    std::vector<std::uint32_t> blocks;
    std::uint32_t team_jobs = 0;

    template <typename TeamTakes>
    JobOrder(const DeviceState& device, const BlockBatch& batch, TeamTakes team_takes,
             bool (*has_job)(const QuantisedBlock&) = nullptr) {
        for (std::uint32_t index = 0; index < batch.blocks.size(); ++index) {
            if (has_job == nullptr || has_job(batch.blocks[index])) blocks.push_back(index);
        }
        if (device.teamwork() == Teamwork::solo || batch.index_type == SampleType::i64) return;
        const auto solo = std::stable_partition(blocks.begin(), blocks.end(),
                                                [&](std::uint32_t index) { return team_takes(batch.blocks[index]); });
        team_jobs = static_cast<std::uint32_t>(solo - blocks.begin());
    }

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(blocks.size()); }
    [[nodiscard]] std::uint32_t solo_jobs() const { return size() - team_jobs; }
    [[nodiscard]] Launch team_launch(const DeviceState& device) const {
        return Launch(team_jobs, device.team_size()).costing(cycles::of_block);
    }
    [[nodiscard]] Launch solo_launch() const { return Launch(solo_jobs(), 1).costing(cycles::of_solo_block); }
};

/// What every HT kernel is built with.
inline std::string ht_defines(const DeviceState& device, SampleType index_type) {
    if (index_type != SampleType::i16) require_long_loops(device.info(), "HT blocks of more than 15 bit-planes");
    return fmt::format("-DINDEX_BITS={}", 8 * size_of(index_type));
}

inline KernelName ht_kernel(DeviceState& device, SampleType index_type, std::string_view file, std::string_view name,
                            std::string_view more_defines = {}) {
    return {device.programs().get(fmt::format("codec/ht/{}", file),
                                  fmt::format("{} {}", ht_defines(device, index_type), more_defines)),
            name};
}

}  // namespace pelwave::detail
