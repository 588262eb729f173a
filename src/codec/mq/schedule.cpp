#include "codec/mq/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "support/arithmetic.hpp"
#include "support/radix_sort.hpp"

namespace pelwave::detail {

namespace {

// A model of a team's time, in the time that a byte takes. It was fitted on NVIDIA's H100 and H200.
constexpr float time_of_a_cell = 0.2F;
/// At each cell, lanes wait for the one that has most to do. That grows about as the root of their number.
constexpr float waiting_at_a_cell = 0.5F;

// Smaller teams finish sooner, but take more of the device's time. So a group that is alone gets as many as can run at
// full speed, and one among others hardly more than it must have.
constexpr float teams_per_unit_alone = 10;
constexpr float teams_per_unit = 2;
constexpr float most_teams_over_full = 1.05F;

bool have_same_size_class(const MqDecodeJob& one, const MqDecodeJob& other) {
    return one.rank >> rank_stripes_shift == other.rank >> rank_stripes_shift;
}

std::uint32_t columns_of(const MqDecodeJob& job) {
    return 1U << (job.rank >> rank_columns_shift);
}

std::uint32_t stripes_in(const MqDecodeJob& job) {
    return 1U << (job.rank >> rank_stripes_shift & 15);
}

std::uint32_t scratch_of(std::uint32_t columns, std::uint32_t stripes, std::uint32_t planes) {
    // A cell takes two bytes of a plane, and the passes read two cells ahead.
    const std::uint32_t plane_bytes = 2 * (columns * stripes * planes + 2);
    return bordered_size(columns, stripes) + divide_up<std::uint32_t>(plane_bytes, cell_state_bytes);
}

float cell_visits(const MqDecodeJob& job) {
    return static_cast<float>(job.passes * columns_of(job) * stripes_in(job));
}

float time_alone(const MqDecodeJob& job) {
    return static_cast<float>(job.bytes) + time_of_a_cell * cell_visits(job);
}

/// How many lanes a team can have that is to finish this job within a time.
std::uint32_t lanes_within(float time, const MqDecodeJob& job, std::uint32_t team_size) {
    const float root = 1 + std::max(time - time_alone(job), 0.0F) / (waiting_at_a_cell * cell_visits(job));
    return static_cast<std::uint32_t>(std::min(root * root, static_cast<float>(team_size)));
}

/// `starts` has the first and longest job of each size and number of passes, and then the end. Gives up, and returns
/// false, past `most_teams`.
bool form_teams_within(float time, std::span<const MqDecodeJob> jobs, std::span<const std::uint32_t> starts,
                       std::uint32_t team_size, std::size_t most_teams, std::vector<MqTeam>& teams) {
    teams.clear();
    auto start = starts.begin();
    for (std::uint32_t first = 0, end = 0; first < jobs.size(); first = end) {
        if (teams.size() == most_teams) return false;
        const MqDecodeJob& job = jobs[first];
        end = first + lanes_within(time, job, team_size);
        while (*start <= first) ++start;
        for (auto next = start; *next < end; ++next) {
            const bool is_alike = *next < jobs.size() && have_same_size_class(jobs[*next], job);
            end = std::clamp(is_alike ? first + lanes_within(time, jobs[*next], team_size) : 0, *next, end);
            if (end == *next) break;
        }
        teams.push_back({0, first, end - first, static_cast<std::uint16_t>(columns_of(job)),
                         static_cast<std::uint16_t>(stripes_in(job)), 0});
    }
    return true;
}

}  // namespace

std::uint8_t size_class_of(const QuantisedBlock& block) {
    const auto log2_up = [](std::uint32_t count) { return std::bit_width(count - 1); };
    return log2_up(cells_along(block.width)) << (rank_columns_shift - rank_stripes_shift) |
           log2_up(stripes_of(block.height));
}

std::uint64_t form_teams(const DeviceState& device, bool is_alone, std::span<MqDecodeJob> jobs,
                         std::vector<MqTeam>& teams) {
    radix_sort<2, rank_bits / 2>(jobs, [](const MqDecodeJob& job) { return ~job.rank; });
    std::vector<std::uint32_t> starts;
    // No group is done sooner than its longest block, and the others need be no faster.
    float time = 1;
    for (auto first = jobs.begin(); first != jobs.end();) {
        starts.push_back(first - jobs.begin());
        time = std::max(time, time_alone(*first));
        first = std::partition_point(first, jobs.end(), [kind = first->rank >> rank_passes_shift](const auto& job) {
            return job.rank >> rank_passes_shift == kind;
        });
    }
    starts.push_back(jobs.size());

    const auto team_size = static_cast<std::uint32_t>(device.team_size());
    std::size_t most_teams = SIZE_MAX;
    const auto form_within = [&](float limit) {
        return form_teams_within(limit, jobs, starts, team_size, most_teams, teams);
    };
    form_within(INFINITY);
    const auto units = static_cast<float>(device.info().limits.compute_units);
    const float busy_teams = std::max(units * (is_alone ? teams_per_unit_alone : teams_per_unit),
                                      static_cast<float>(teams.size()) * most_teams_over_full);
    most_teams = static_cast<std::size_t>(busy_teams) + 1;
    if (!form_within(time)) {
        // Finds the least time that is enough, to within a tenth.
        do time *= 2;
        while (!form_within(time));
        bool is_formed = true;
        for (const float step : {1.41F, 1.19F, 1.09F}) {
            is_formed = form_within(time / step);
            if (is_formed) time /= step;
        }
        if (!is_formed) form_within(time);
    }

    // Whole cache lines keep a full team's loads from straddling them.
    constexpr std::uint64_t line = 128 / cell_state_bytes;
    std::uint64_t scratch = 0;
    for (MqTeam& team : teams) {
        const std::uint32_t passes = jobs[team.first_job].passes;
        team.scratch = scratch;
        scratch += std::uint64_t{team.lanes} * scratch_of(team.columns, team.stripes, plane_of_pass(passes - 1) + 1);
        if (team_size > 1) scratch = round_up(scratch, line);
    }
    return scratch;
}

std::uint32_t most_scratch(const QuantisedBlock& block) {
    return scratch_of(std::bit_ceil(cells_along(block.width)), std::bit_ceil(stripes_of(block.height)), block.planes);
}

}  // namespace pelwave::detail
