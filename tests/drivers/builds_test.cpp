#include <chrono>
#include <future>

#include "device/device_state.hpp"
#include "drivers/posing_driver.hpp"
#include "support/devices.hpp"

namespace pelwave::test {
namespace {

const detail::Program* build_on(const Device& on, const std::string& source) {
    return on.state().programs().get_generated(source, [&] { return source; });
}

/// NVIDIA's assembler fails with a status of its own.
cl_int refuse_fast_teams(const PosingDriver::Build& build) {
    if (build.options.find("TEAM_PTX") != std::string::npos) return CL_INVALID_BINARY;
    const bool is_refused = build.options.find("TEAM_SUB_GROUPS") != std::string::npos || build.source == "wrong";
    return is_refused ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
}

TEST(Builds, FallBackToLocalMemoryWithOneWarning) {
    for (const auto& [posed, fastest] : {std::pair(rtx_3060(), Teamwork::ptx), {iris_xe(), Teamwork::sub_groups}}) {
        PosingDriver driver({posed});
        driver.is_dry = true;
        driver.before_build = refuse_fast_teams;
        std::vector<std::string> warnings;
        const Device on = Device::select(
            "0", {.cache_folder = "", .on_warning = [&](const std::string& text) { warnings.push_back(text); }});
        EXPECT_TRUE(fails(ErrorKind::device, "the posed compiler refuses", [&] { build_on(on, "wrong"); }));
        EXPECT_EQ(on.teamwork(), fastest);

        driver.builds.clear();
        EXPECT_NE(build_on(on, "first"), build_on(on, "second"));
        EXPECT_EQ(on.teamwork(), Teamwork::local_memory);
        EXPECT_EQ(driver.builds.size(), 3U);
        ASSERT_EQ(warnings.size(), 1U);
        EXPECT_NE(warnings[0].find("use local memory, which is slower: error: the posed"), std::string::npos);

        const Device told = Device::select("0", {.cache_folder = "", .teamwork = fastest});
        EXPECT_TRUE(fails(ErrorKind::device, "the posed compiler refuses", [&] { build_on(told, "first"); }));
    }
}

TEST(Builds, ASlowOneIsToldOfOnceWhileItRuns) {
    PosingDriver driver({radeon_on_rocm()});
    driver.is_dry = true;
    std::promise<void> told;
    driver.before_build = [is_told = told.get_future().share()](const PosingDriver::Build&) {
        return is_told.wait_for(std::chrono::minutes(1)) == std::future_status::ready ? CL_SUCCESS
                                                                                      : CL_BUILD_PROGRAM_FAILURE;
    };
    // A second call would throw.
    const Device on = Device::select("0", {.cache_folder = "", .on_slow_build = [&] { told.set_value(); }});
    EXPECT_NO_THROW(build_on(on, "first"));
    EXPECT_NO_THROW(build_on(on, "second"));
}

}  // namespace
}  // namespace pelwave::test
