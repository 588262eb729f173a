#pragma once

#include <bit>
#include <span>
#include <vector>

#include "codec/mq/tables.hpp"

// How the decoder's blocks are dealt to the lanes of teams.
namespace pelwave::detail {

// Lanes keep step best if their blocks have the same size and passes, and like bytes. So jobs are sorted by a rank,
// whose top byte is the block's size class:
//
//     23           20 19          16 15      8 7             0
//     | log2 columns | log2 stripes |  passes  |  log of bytes  |
constexpr int rank_passes_shift = 8, rank_stripes_shift = 16, rank_columns_shift = 20, rank_bits = 24;

std::uint8_t size_class_of(const QuantisedBlock& block);

inline std::uint32_t rank_of(std::uint32_t size_class, std::uint32_t passes, std::uint16_t bytes) {
    // A float's exponent and four bits of its fraction.
    const std::uint32_t log_of_bytes = (std::bit_cast<std::uint32_t>(static_cast<float>(bytes | 1)) >> 19) - (127 << 4);
    return size_class << rank_stripes_shift | passes << rank_passes_shift | log_of_bytes;
}

/// Sorts ranked jobs, and forms their teams. A group that has the device to itself gets more and
/// smaller teams, which end sooner. Returns the scratch that they take, in cell states.
std::uint64_t form_teams(const DeviceState& device, bool is_alone, std::span<MqDecodeJob> jobs,
                         std::vector<MqTeam>& teams);

constexpr std::size_t cell_state_bytes = 8;

/// The most scratch that a block takes, in cell states.
std::uint32_t most_scratch(const QuantisedBlock& block);

}  // namespace pelwave::detail
