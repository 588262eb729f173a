#pragma once

#include <span>
#include <vector>

#include "codec/mq/tables.hpp"

// How the decoder's blocks are dealt to the lanes of teams.
namespace pelwave::detail {

/// Lanes keep step best if their blocks have the same size and passes, and like bytes. So jobs are sorted by those.
std::uint32_t rank_of(const MqBlock& block, const MqDecodeJob& job);

/// Sorts ranked jobs, and forms their teams. A group that has the device to itself gets more and smaller teams, which
/// end sooner. Returns the scratch that they take, in cell states.
std::uint64_t form_teams(const DeviceState& device, bool is_alone, std::span<MqDecodeJob> jobs,
                         std::vector<MqTeam>& teams);

constexpr std::size_t cell_state_bytes = 8;

/// The most scratch that a block takes, in cell states.
std::uint32_t most_scratch(const QuantisedBlock& block);

}  // namespace pelwave::detail
