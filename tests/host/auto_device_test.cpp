#include <cstdlib>
#include <future>

#include <nlohmann/json.hpp>

#include <pelwave/parallel.hpp>

#include "host.hpp"

namespace pelwave::test {
namespace {

class AutoDevices : public InFolder {
protected:
    void SetUp() override {
        NEEDS_HOST();
        if (const char* name = std::getenv("PELWAVE_DEVICE")) named_ = name;
        unsetenv("PELWAVE_DEVICE");
    }
    void TearDown() override { named_ ? setenv("PELWAVE_DEVICE", named_->c_str(), 1) : unsetenv("PELWAVE_DEVICE"); }

    /// A second host device stands for the GPU, whose driver starts once `start_` is set.
    AutoDevice::GpuOpener opener() {
        return [this] {
            ++openings_;
            start_.get_future().wait();
            return gpu_;
        };
    }

    static double seconds_of_all_cores(double seconds) { return seconds * static_cast<double>(host_threads()); }

    std::optional<std::string> named_;
    std::optional<Device> gpu_ = Device::host_info().problem.empty() ? std::optional(Device::host()) : std::nullopt;
    std::promise<void> start_;
    std::atomic<int> openings_ = 0;
};

TEST_F(AutoDevices, SmallWorkStartsNoDriver) {
    start_.set_value();
    AutoDevice automatic({}, opener());
    EXPECT_NE(automatic.choose(seconds_of_all_cores(0.1), seconds_of_all_cores(0.1)), gpu_);
    for (int tile = 0; tile < 100'000; ++tile) automatic.choose(1e-4);
    automatic.wait();
    EXPECT_EQ(openings_, 0);
}

TEST_F(AutoDevices, ALongRunBeginsOnTheHostAndMovesOver) {
    AutoDevice automatic({}, opener());
    const Device host = automatic.choose(seconds_of_all_cores(0.002), seconds_of_all_cores(10));
    EXPECT_NE(host, gpu_);
    EXPECT_EQ(automatic.choose(seconds_of_all_cores(0.002), seconds_of_all_cores(10)), host);
    // More would slow the driver's start.
    EXPECT_EQ(automatic.choose_now(seconds_of_all_cores(0.002), seconds_of_all_cores(10)), std::nullopt);
    start_.set_value();
    automatic.wait();
    EXPECT_EQ(automatic.choose(0.01), gpu_);
    EXPECT_EQ(automatic.choose(1e-4), host);
    EXPECT_EQ(openings_, 1);
}

TEST_F(AutoDevices, WorkThatTheHostHasNoTimeForWaits) {
    AutoDevice automatic({}, opener());
    EXPECT_NE(automatic.choose(seconds_of_all_cores(0.1), seconds_of_all_cores(0.2)), gpu_);
    std::future<Device> late = std::async([&] { return automatic.choose(seconds_of_all_cores(0.5)); });
    EXPECT_EQ(late.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
    start_.set_value();
    EXPECT_EQ(late.get(), gpu_);
}

TEST_F(AutoDevices, ManyCallsAddUpAndOneLongCallWaits) {
    start_.set_value();
    AutoDevice many({}, opener());
    for (int call = 0; call < 10; ++call) many.choose(seconds_of_all_cores(0.1));
    many.wait();
    EXPECT_EQ(many.choose(0.01), gpu_);
    EXPECT_EQ(AutoDevice({}, [&] { return gpu_; }).choose(seconds_of_all_cores(5)), gpu_);
}

TEST_F(AutoDevices, AGpuThatFailsToOpenLeavesTheHostAndAWarning) {
    Warnings warnings;
    AutoDevice automatic({.on_warning = warnings.listener()},
                         []() -> std::optional<Device> { throw Error(ErrorKind::device, "it is busy"); });
    EXPECT_TRUE(automatic.choose(seconds_of_all_cores(5)).is_host());
    EXPECT_TRUE(warnings.say("without the GPU: it is busy"));
}

TEST_F(AutoDevices, TheVariableOverrulesThem) {
    setenv("PELWAVE_DEVICE", "0", 1);
    EXPECT_EQ(AutoDevice({}, opener()).choose(0).info().name, Device::list()[0].name);
    EXPECT_FALSE(names_auto_device(""));
    EXPECT_TRUE(names_auto_device("Auto"));
}

TEST_F(AutoDevices, TheCommandLoadsNoOpenClForSmallWork) {
    save(drawn({64, 48}).view(), folder_ / "a.ppm");
    for (const std::string line : {"encode a.ppm a.jp2", "transcode a.jp2 a.jph", "decode a.jph b.png --srgb",
                                   "convert a.jph c.png --resize 9x9 --format r8"}) {
        const Outcome outcome = type("PELWAVE_DEVICE= LD_DEBUG=files pelwave --json " + line);
        EXPECT_EQ(nlohmann::json::parse(outcome.out)["device"], "host") << line;
        EXPECT_NE(outcome.err.find("libc.so"), std::string::npos);
        EXPECT_EQ(outcome.err.find("libOpenCL"), std::string::npos) << line;
    }
    EXPECT_TRUE(ends(0, "on " + Device::list()[0].name, "pelwave encode a.ppm b.jph --device 0"));
    EXPECT_TRUE(ends(0, "identical", "pelwave compare a.jph b.jph"));
}

}  // namespace
}  // namespace pelwave::test
