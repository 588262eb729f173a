#include "codec/mq/schedule.hpp"

namespace pelwave::detail {

std::vector<std::uint32_t> deal_to_lanes(const DeviceState& device, std::vector<BlockWork>& work) {
    // Lanes wait for each other, so like blocks go together; and the longest go first.
    std::ranges::sort(work, std::greater(),
                      [](const BlockWork& entry) { return std::pair(entry.passes, entry.bytes); });
    const auto jobs = static_cast<std::uint32_t>(std::ranges::find(work, 0U, &BlockWork::passes) - work.begin());
    std::vector<std::uint32_t> first_jobs;
    for (std::uint32_t job = 0; job < jobs; job += device.team_size()) first_jobs.push_back(job);
    first_jobs.push_back(jobs);
    return first_jobs;
}

}  // namespace pelwave::detail
