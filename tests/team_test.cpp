#include <numeric>

#include "device/device_state.hpp"
#include "device/kernel_sources.hpp"
#include "support/devices.hpp"

namespace pelwave::test {
namespace {

constexpr std::string_view exchanging_kernel = R"(
TEAM_KERNEL void exchange(__global const uint* values, __global uint* results) {
    DECLARE_TEAM(team);
    const uint value = values[team.lane];
    results += 6 * team.lane;
    results[0] = team_read(team, value, value);
    results[1] = team_from_left(team, value);
    results[2] = team_from_right(team, value);
    results[3] = team_ballot(team, value % 3 == 0);
    results[4] = team_scan(team, value);
#ifdef TEAM_SUB_GROUPS
    results[5] = get_sub_group_size();
#else
    results[5] = 0;
#endif
})";

struct Exchanged {
    std::uint32_t read, from_left, from_right, ballot, scan, sub_group_size;
};

std::vector<Exchanged> exchange_on(detail::DeviceState& state, const std::vector<std::uint32_t>& values) {
    const auto source = [] { return detail::expanded_source("device/team.cl").append(exchanging_kernel); };
    std::vector<Exchanged> lanes(values.size());
    const detail::Buffer inputs = state.upload_table(values);
    const detail::Buffer results = state.upload_table(lanes);
    state.queue().launch("test", {state.programs().get_generated("exchange", source), "exchange"}, {1, lanes.size()},
                         {inputs, results});
    state.queue().read("test", results, lanes.data(), detail::Rows::run(std::span(lanes).size_bytes()));
    state.queue().finish();
    return lanes;
}

TEST(TeamKernels, LanesShuffleVoteAndScan) {
    std::vector<std::uint32_t> values(32);
    std::uint32_t votes = 0;
    for (std::uint32_t lane = 0; lane < 32; ++lane) {
        values[lane] = (lane + 1) * 2654435761U;
        votes |= values[lane] % 3 == 0 ? 1U << lane : 0;
    }
    for (const Device& on : every_teamwork()) {
        if (on.teamwork() == Teamwork::solo) continue;
        const std::vector<Exchanged> lanes = exchange_on(on.state(), values);
        for (int lane = 0; lane < 32; ++lane) {
            SCOPED_TRACE(testing::Message() << "lane " << lane << ", teamwork " << static_cast<int>(on.teamwork()));
            EXPECT_EQ(lanes[lane].read, values[values[lane] % 32]);
            EXPECT_TRUE(lane == 0 || lanes[lane].from_left == values[lane - 1]);
            EXPECT_TRUE(lane == 31 || lanes[lane].from_right == values[lane + 1]);
            EXPECT_EQ(lanes[lane].ballot, votes);
            EXPECT_EQ(lanes[lane].scan, std::accumulate(values.begin(), values.begin() + lane + 1, 0U));
            EXPECT_EQ(lanes[lane].sub_group_size,
                      wants_sub_groups() || on.teamwork() == Teamwork::sub_groups ? 32U : 0U);
        }
    }
}

}  // namespace
}  // namespace pelwave::test
