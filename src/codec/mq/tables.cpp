#include "codec/mq/tables.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "device/discovery.hpp"
#include "support/arithmetic.hpp"

namespace pelwave::detail {

namespace {

// Kernels cannot read the host's names for them.
static_assert(mq_bypass == block_style::bypass && mq_reset_contexts == block_style::reset &&
              mq_terminate_each_pass == block_style::terminate_each_pass && mq_causal == block_style::causal &&
              mq_predictable_termination == block_style::predictable_termination &&
              mq_segmentation_symbols == block_style::segmentation_symbols);

struct Estimate {
    std::uint32_t qe, after_likely, after_unlikely;
};

constexpr std::uint32_t raw_estimate = 46;

/// T.800, table C.2. The uniform context needs no state, so its row serves raw bits.
constexpr std::array<Estimate, 47> estimates{{
    {0x5601, 1, 1},   {0x3401, 2, 6},   {0x1801, 3, 9},   {0x0AC1, 4, 12},  {0x0521, 5, 29},  {0x0221, 38, 33},
    {0x5601, 7, 6},   {0x5401, 8, 14},  {0x4801, 9, 14},  {0x3801, 10, 14}, {0x3001, 11, 17}, {0x2401, 12, 18},
    {0x1C01, 13, 20}, {0x1601, 29, 21}, {0x5601, 15, 14}, {0x5401, 16, 14}, {0x5101, 17, 15}, {0x4801, 18, 16},
    {0x3801, 19, 17}, {0x3401, 20, 18}, {0x3001, 21, 19}, {0x2801, 22, 19}, {0x2401, 23, 20}, {0x2201, 24, 21},
    {0x1C01, 25, 22}, {0x1801, 26, 23}, {0x1601, 27, 24}, {0x1401, 28, 25}, {0x1201, 29, 26}, {0x1101, 30, 27},
    {0x0AC1, 31, 28}, {0x09C1, 32, 29}, {0x08A1, 33, 30}, {0x0521, 34, 31}, {0x0441, 35, 32}, {0x02A1, 36, 33},
    {0x0221, 37, 34}, {0x0141, 38, 35}, {0x0111, 39, 36}, {0x0085, 40, 37}, {0x0049, 41, 38}, {0x0025, 42, 39},
    {0x0015, 43, 40}, {0x0009, 44, 41}, {0x0005, 45, 42}, {0x0001, 45, 43}, {0x4000, 46, 46},
}};

std::uint32_t state_word(std::uint32_t estimate, std::uint32_t likely) {
    return estimates.at(estimate).qe << 16 | (2 * estimate + likely) << 3 | likely;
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
int sign_context_and_flip(std::uint32_t significant, std::uint32_t negative) {
    const auto at = [&](int dx, int dy) {
        return neighbour(significant, dx, dy) * (1 - 2 * neighbour(negative, dx, dy));
    };
    const int lean = 3 * std::clamp(at(-1, 0) + at(1, 0), -1, 1) + std::clamp(at(0, -1) + at(0, 1), -1, 1);
    return sign_contexts + std::abs(lean) + (lean < 0 ? flipped_sign : 0);
}

template <typename Visit>
void for_each_subset(std::uint32_t bits, Visit visit) {
    for (std::uint32_t subset = bits; subset != 0; subset = (subset - 1) & bits) visit(subset);
    visit(0);
}

MqTables make_tables() {
    MqTables tables{};
    for (std::uint32_t row = 0; row < std::size(tables.successors); ++row) {
        const std::uint32_t estimate = row / 2;
        const std::uint32_t likely = row % 2;
        const bool swaps = estimate == 0 || estimate == 6 || estimate == 14;
        tables.successors[row][0] = state_word(estimates.at(estimate).after_likely, likely);
        tables.successors[row][1] = state_word(estimates.at(estimate).after_unlikely, swaps ? 1 - likely : likely);
    }
    std::ranges::fill(tables.first_states, state_word(0, 0));
    tables.first_states[0] = state_word(4, 0);
    tables.first_states[run_context] = state_word(3, 0);
    tables.first_states[raw_context] = state_word(raw_estimate, 1);
    std::ranges::fill(tables.raw_contexts, raw_context);
    for_each_subset(neighbourhood_bits, [&](std::uint32_t significant) {
        for (int orientation = 0; orientation < 4; ++orientation) {
            tables.significance_contexts[orientation][significance_key(significant)] =
                significance_context(significant, orientation);
        }
    });
    for_each_subset(cross_bits, [&](std::uint32_t significant) {
        for_each_subset(cross_bits, [&](std::uint32_t negative) {
            tables.sign_contexts[sign_key(significant, negative)] = sign_context_and_flip(significant, negative);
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

MqBlock mq_block(const QuantisedBlock& block, std::uint64_t scratch) {
    return {block.offset,         scratch,           block.row_step, block.width,     block.height, block.planes,
            block.dropped_planes, block.orientation, block.style,    block.half_steps};
}

std::uint32_t scratch_cells(const QuantisedBlock& block, int planes) {
    // A cell takes two bytes of a plane, and the passes read two cells ahead.
    const std::uint32_t plane_bytes = 2 * (cells_along(block.width) * cells_along(block.height) * planes + 2);
    return bordered_cells(block.width, block.height) + divide_up<std::uint32_t>(plane_bytes, cell_state_bytes);
}

KernelName plane_kernel(DeviceState& device, SampleType index_type, std::string_view file, std::string_view name) {
    require_long_loops(device.info(), "Part 1 blocks");
    return {device.programs().get(file, fmt::format("-DINDEX_BITS={}", 8 * size_of(index_type))), name};
}

}  // namespace pelwave::detail
