#include "codec/mq/tables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "codec/mq/probability_states.hpp"
#include "device/discovery.hpp"

namespace pelwave::detail {

namespace {

// Kernels cannot read the host's names for them.
static_assert(mq_bypass == block_style::bypass && mq_reset_contexts == block_style::reset &&
              mq_terminate_each_pass == block_style::terminate_each_pass && mq_causal == block_style::causal &&
              mq_predictable_termination == block_style::predictable_termination &&
              mq_segmentation_symbols == block_style::segmentation_symbols);

// Two more rows serve the contexts that the standard does not have.
constexpr std::uint32_t uniform_index = 46, raw_index = 47, padding_index = 48;

ProbabilityState probability_state(std::uint32_t index) {
    if (index < raw_index) return probability_states.at(index);
    return {index == raw_index ? 0x4000U : 0, index, index};
}

std::uint32_t state_word(std::uint32_t index, std::uint32_t mps) {
    return probability_state(index).qe << state_qe_shift | (2 * index + mps) * sizeof(MqTables::successors[0]) | mps;
}

int neighbour(std::uint32_t neighbourhood, int dx, int dy) {
    return static_cast<int>(neighbourhood >> (8 * (dx + 1) + dy + 1) & 1);
}

/// T.800, table D.1.
int significance_context(std::uint32_t significant, int orientation) {
    const auto at = [&](int dx, int dy) { return neighbour(significant, dx, dy); };
    int along = at(-1, 0) + at(1, 0);
    int across = at(0, -1) + at(0, 1);
    const int diagonal = at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1);
    if (orientation == 3) return std::min(3 * diagonal + std::min(along + across, diagonal < 2 ? 2 : 1), 8);
    if (orientation == 1) std::swap(along, across);
    if (along == 2) return 8;
    if (along == 1) return across > 0 ? 7 : 5 + std::min(diagonal, 1);
    return across > 0 ? 2 + across : std::min(diagonal, 2);
}

/// T.800, tables D.2 and D.3.
int sign_context_and_xor_bit(std::uint32_t significant, std::uint32_t negative) {
    const auto at = [&](int dx, int dy) {
        return neighbour(significant, dx, dy) * (1 - 2 * neighbour(negative, dx, dy));
    };
    const int lean = 3 * std::clamp(at(-1, 0) + at(1, 0), -1, 1) + std::clamp(at(0, -1) + at(0, 1), -1, 1);
    return 2 * (sign_contexts + std::abs(lean)) + (lean < 0 ? 1 : 0);
}

template <typename Visit>
void for_each_subset(std::uint32_t bits, Visit visit) {
    for (std::uint32_t subset = bits; subset != 0; subset = (subset - 1) & bits) visit(subset);
    visit(0);
}

MqTables make_tables() {
    MqTables tables{};
    for (std::uint32_t row = 0; row < std::size(tables.successors); ++row) {
        const ProbabilityState state = probability_state(row / 2);
        const std::uint32_t mps = row % 2;
        tables.successors[row][0] = state_word(state.nmps, mps);
        tables.successors[row][1] = state_word(state.nlps, state.switches ? 1 - mps : mps);
    }
    // T.800, table D.7.
    std::ranges::fill(tables.first_states, state_word(0, 0));
    tables.first_states[0] = state_word(4, 0);
    tables.first_states[run_context] = state_word(3, 0);
    tables.first_states[uniform_context] = state_word(uniform_index, 0);
    tables.first_states[raw_context] = state_word(raw_index, 1);
    tables.first_states[padding_context] = state_word(padding_index, 0);
    std::ranges::fill(tables.raw_significance_contexts, raw_context);
    std::ranges::fill(tables.raw_sign_contexts, 2 * raw_context);
    for_each_subset(neighbourhood_bits, [&](std::uint32_t significant) {
        for (int orientation = 0; orientation < 4; ++orientation) {
            tables.significance_contexts[orientation][significance_key(significant)] =
                significance_context(significant, orientation);
        }
    });
    for_each_subset(cross_bits, [&](std::uint32_t significant) {
        for_each_subset(cross_bits, [&](std::uint32_t negative) {
            tables.sign_contexts[sign_key(significant, negative)] = sign_context_and_xor_bit(significant, negative);
        });
    });
    return tables;
}

struct KeptMqTables {
    explicit KeptMqTables(DeviceState& device) : buffer(device.upload_table(std::vector{make_tables()})) {}
    Buffer buffer;
};

}  // namespace

const Buffer& mq_tables(DeviceState& device) {
    return device.kept<KeptMqTables>().buffer;
}

MqBlock mq_block(const QuantisedBlock& block) {
    return {block.offset,         block.row_step,    block.width, block.height,    block.planes,
            block.dropped_planes, block.orientation, block.style, block.half_steps};
}

KernelName plane_kernel(DeviceState& device, SampleType index_type, std::string_view file, std::string_view name) {
    require_long_loops(device.info(), "Part 1 blocks");
    return {device.programs().get(file, fmt::format("-DINDEX_BITS={}", 8 * size_of(index_type))), name};
}

}  // namespace pelwave::detail
