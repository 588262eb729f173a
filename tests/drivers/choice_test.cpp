#include <unistd.h>

#include "device/device_state.hpp"
#include "drivers/posing_driver.hpp"
#include "support/devices.hpp"

namespace pelwave::test {
namespace {

using Indices = std::vector<std::size_t>;

/// The variable would name a real device.
class DeviceChoice : public testing::Test {
protected:
    DeviceChoice() { unsetenv("PELWAVE_DEVICE"); }
};

TEST_F(DeviceChoice, ACardWithItsOwnMemoryComesBeforeAnIntegratedOne) {
    const PosingDriver driver({processor_on("one"), iris_xe().with(CL_DEVICE_MAX_COMPUTE_UNITS, 9600U), rtx_3060()});
    EXPECT_EQ(Device::best().info().name, "NVIDIA GeForce RTX 3060");
    EXPECT_EQ(Device::best_indices(), (Indices{2, 1}));
    EXPECT_TRUE(Device::list()[1].shares_host_memory);
}

TEST_F(DeviceChoice, CardsAreComparedByLanesAndNotByUnits) {
    const PosingDriver driver({arc_a770().with(CL_DEVICE_MAX_COMPUTE_UNITS, 128U), rtx_3060()});
    EXPECT_EQ(Device::best_indices(), (Indices{1, 0}));
}

TEST_F(DeviceChoice, CloverKeepsItsIndexAndIsPassedOver) {
    const PosingDriver driver({radeon_on_clover(), radeon_on_rocm(), processor_on("one")});
    EXPECT_EQ(Device::list().size(), 3U);
    EXPECT_EQ(Device::best_indices(), Indices{1});
    for (const char* name : {"1", "amd"}) EXPECT_EQ(Device::select(name).info().name, "gfx1030");
    for (const char* name : {"0", "clover"})
        EXPECT_TRUE(
            fails(ErrorKind::device, "OpenCL 1.1 Mesa 22.3.6, and pelwave needs 1.2", [&] { Device::select(name); }));
}

TEST_F(DeviceChoice, WithNoUsableDeviceTheHostOrTheErrorSaysWhyNot) {
    const PosingDriver driver({radeon_on_clover(), iris_xe().with(CL_DEVICE_COMPILER_AVAILABLE, cl_bool{CL_FALSE})});
    for (const char* words : {"OpenCL 1.1", "no kernel compiler"}) {
        EXPECT_TRUE(fails(ErrorKind::device, words, [] { Device::best_indices(); }));
        if (!Device::host_info().problem.empty()) continue;
        std::string warnings;
        EXPECT_TRUE(Device::best({.on_warning = [&](const std::string& line) { warnings += line; }}).is_host());
        EXPECT_NE(warnings.find(words), std::string::npos) << warnings;
    }
}

TEST_F(DeviceChoice, AllTakesEachCardOnceThroughItsMakersDriver) {
    const auto all_of = [](std::vector<PosedDevice> devices) {
        const PosingDriver driver(std::move(devices));
        return Device::best_indices();
    };
    EXPECT_EQ(all_of({radeon_on_rusticl(), radeon_on_rocm()}), Indices{1});
    EXPECT_EQ(all_of({radeon_on_rusticl(3), radeon_on_rusticl(7), radeon_on_rocm(3)}), (Indices{2, 1}));
    EXPECT_EQ(all_of({radeon_on_rusticl().with(CL_DEVICE_EXTENSIONS, ""), radeon_on_rocm(), rtx_3060()}),
              (Indices{2, 1}));
    EXPECT_EQ(all_of({rtx_3060(), rtx_3060()}), (Indices{0, 1}));
    EXPECT_EQ(all_of({processor_on("rusticl"), processor_on("one"), processor_on("another")}), Indices{1});
}

TEST_F(DeviceChoice, AFailingDeviceOrPlatformLeavesTheOthers) {
    PosedDevice unlisted = radeon_on_rocm();
    unlisted.listing_status = CL_OUT_OF_HOST_MEMORY;
    for (const cl_device_info query : {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DEVICE_TYPE, CL_DEVICE_GLOBAL_MEM_SIZE}) {
        PosedDevice failing = rtx_3060();
        failing.failing_queries = {query};
        const PosingDriver driver({unlisted, failing, iris_xe()});
        const std::vector<DeviceInfo> all = Device::list();
        ASSERT_EQ(all.size(), 2U);
        EXPECT_EQ(all[0].platform, "NVIDIA CUDA");
        EXPECT_NE(all[0].problem, "");
        EXPECT_EQ(Device::best_indices(), Indices{1});
    }
}

TEST_F(DeviceChoice, TheNextDeviceStandsInForOneThatDoesNotOpen) {
    PosingDriver driver({rtx_3060(), iris_xe()});
    driver.devices[0].opening_status = CL_DEVICE_NOT_AVAILABLE;
    std::string heard;
    const DeviceOptions options{.on_warning = [&](const std::string& warning) { heard += warning; }};
    EXPECT_TRUE(Device::best(options).info().shares_host_memory);
    EXPECT_NE(heard.find("in place of NVIDIA GeForce RTX 3060: OpenCL could not open"), std::string::npos) << heard;
    EXPECT_TRUE(fails(ErrorKind::device, "busy", [] { Device::select("3060"); }));
    driver.devices[1].opening_status = CL_INVALID_DEVICE;
    EXPECT_TRUE(fails(ErrorKind::device, "busy", [] { Device::best(); }));
}

TEST_F(DeviceChoice, AnIntegratedGpuGetsAtMostHalfOfTheRamUnlessTold) {
    const auto ram = static_cast<cl_ulong>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    const cl_ulong offered = ram / 100 * 94;
    const PosingDriver driver(
        {iris_xe().with(CL_DEVICE_GLOBAL_MEM_SIZE, offered), arc_a770().with(CL_DEVICE_GLOBAL_MEM_SIZE, offered)});
    EXPECT_LE(Device::select("iris").memory_use().budget, ram / 2);
    EXPECT_EQ(Device::select("iris", {.memory_budget = ram}).memory_use().budget, offered);
    EXPECT_EQ(Device::select("arc").memory_use().budget, offered);
}

TEST_F(DeviceChoice, LaunchesAreBoundedByTheSizeOfAGpuThatMayHaveAWatchdog) {
    const auto most_teams = [](const PosedDevice& posed) {
        const PosingDriver driver({posed});
        return Device::best().state().queue().watchdog().groups_per_launch(detail::cycles::of_mq_team, 32);
    };
    constexpr cl_device_info kernel_exec_timeout_nv = 0x4005;
    EXPECT_EQ(most_teams(iris_xe()), 384U);
    EXPECT_EQ(most_teams(rtx_3060().with(kernel_exec_timeout_nv, cl_bool{CL_TRUE})), 1792U);
    EXPECT_EQ(most_teams(rtx_3060()), SIZE_MAX);
    EXPECT_EQ(most_teams(processor_on("one")), SIZE_MAX);
}

}  // namespace
}  // namespace pelwave::test
