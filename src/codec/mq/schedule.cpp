#include "codec/mq/schedule.hpp"

#include <cmath>

#include "support/radix_sort.hpp"

namespace pelwave::detail {

namespace {

// A model of a team's time, in the time that a byte takes. It was fitted on an NVIDIA H200.
constexpr float time_of_a_visit = 50.0F / 4096;
/// At each cell, lanes wait for the one that has most to do. That grows about as the root of their number.
constexpr float waiting_of_a_visit = 130.0F / 4096;
/// Eight frames in flight then fill the device.
constexpr std::size_t teams_per_compute_unit = 2;

/// Each pass visits each sample.
std::uint32_t visits(const BlockWork& block) {
    return block.passes * block.samples;
}

float time_alone(const BlockWork& block) {
    return static_cast<float>(block.bytes) + time_of_a_visit * static_cast<float>(visits(block));
}

/// Gives each team as many blocks as it can finish in `time`.
std::vector<std::uint32_t> teams_within(float time, std::span<const BlockWork> work, std::size_t team_size) {
    std::vector<std::uint32_t> first_jobs;
    for (std::uint32_t job = 0; job < work.size();) {
        first_jobs.push_back(job);
        std::uint32_t most_visits = visits(work[job]);
        float longest = time_alone(work[job++]);
        for (std::size_t lanes = 2; lanes <= team_size && job < work.size(); ++lanes, ++job) {
            longest = std::max(longest, time_alone(work[job]));
            most_visits = std::max(most_visits, visits(work[job]));
            const float waiting = waiting_of_a_visit * static_cast<float>(most_visits);
            if (longest + waiting * (std::sqrt(static_cast<float>(lanes)) - 1) > time) break;
        }
    }
    return first_jobs;
}

}  // namespace

std::vector<std::uint32_t> deal_to_lanes(const DeviceState& device, std::vector<BlockWork>& work) {
    // Lanes keep step best if their blocks have the same passes and size.
    const auto has_passes = [](const BlockWork& block) { return block.passes > 0; };
    const std::span jobs(work.begin(), std::partition(work.begin(), work.end(), has_passes));
    // The host's cores take stretches of blocks, which must be about equally long, and best lie side by side.
    if (!device.is_host())
        radix_sort(jobs, [](const BlockWork& block) {
            return ~(std::uint64_t{block.passes << 16 | block.samples} << 32 | block.bytes);
        });

    const std::size_t most_teams = std::max(teams_per_compute_unit * device.info().limits.compute_units,
                                            jobs.size() * 5 / 4 / device.team_size() + 1);

    // No frame is done sooner than its longest block, and the others need be no faster.
    float time = 0;
    for (const BlockWork& block : jobs) time = std::max(time, time_alone(block));
    std::vector<std::uint32_t> first_jobs = teams_within(time, jobs, device.team_size());
    while (first_jobs.size() > most_teams) first_jobs = teams_within(time *= 1.1F, jobs, device.team_size());
    first_jobs.push_back(static_cast<std::uint32_t>(jobs.size()));
    return first_jobs;
}

}  // namespace pelwave::detail
