#include <fmt/core.h>

#include "device/host_memory.hpp"
#include "support/command.hpp"
#include "support/devices.hpp"

namespace pelwave::test {
namespace {

class HostLimits : public InFolder {
protected:
    [[nodiscard]] std::optional<std::uint64_t> cgroup_limit() const {
        return detail::cgroup_memory_limit(folder_.path());
    }

    /// Makes PoCL the only driver of the lines that follow.
    const std::string with_pocl_ =
        "unset PELWAVE_DEVICE POCL_CACHE_DIR XDG_CACHE_HOME; export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd; ";
};
using LargeHostLimits = HostLimits;

#define NEEDS_POCL() NEEDS(fs::exists("/etc/OpenCL/vendors/pocl.icd"), "PoCL")

TEST_F(HostLimits, TheLowestOfAVersion2GroupAndItsParentsCounts) {
    EXPECT_EQ(cgroup_limit(), std::nullopt);
    put("proc/self/cgroup", "0::/jobs/a:b/step\n");
    put("sys/fs/cgroup/jobs/a:b/step/memory.max", "max\n");
    EXPECT_EQ(cgroup_limit(), std::nullopt);
    put("sys/fs/cgroup/jobs/a:b/memory.max", "5000000000\n");
    put("sys/fs/cgroup/jobs/memory.max", "9000000000\n");
    put("sys/fs/cgroup/other/memory.max", "1\n");
    EXPECT_EQ(cgroup_limit(), 5'000'000'000U);
}

TEST_F(HostLimits, AContainerMayHaveItsVersion1GroupAtTheTop) {
    put("proc/self/cgroup", "5:cpu,cpuacct:/docker/1f\n4:memory:/docker/1f\n0::/\n");
    put("sys/fs/cgroup/memory/memory.limit_in_bytes", "536870912\n");
    EXPECT_EQ(cgroup_limit(), 536'870'912U);
}

TEST_F(HostLimits, TheDefaultBudgetHeedsThoseOfTheProcess) {
    NEEDS_POCL();
    for (const std::string flag : {"-v", "-d"}) {
        const Outcome outcome =
            type(with_pocl_ + "ulimit " + flag + " 2000000; POCL_MAX_PTHREAD_COUNT=2 pelwave devices |" +
                 R"(sed -n 's/^ *budget *\([0-9]*\) MiB.*/\1/p')");
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        EXPECT_LT(std::stoi(outcome.out), 650);
    }
}

TEST_F(HostLimits, AHomeThatPoclCannotWriteIsNamed) {
    NEEDS_POCL();
    put("home", "a plain file");
    EXPECT_TRUE(ends(0, "home/.cache/pocl/kcache (Not a directory); set POCL_CACHE_DIR",
                     with_pocl_ + "HOME=$PWD/home pelwave devices"));
    EXPECT_TRUE(works(with_pocl_ + "HOME=$PWD/home POCL_CACHE_DIR=$PWD/cache pelwave devices"));
}

TEST_F(LargeHostLimits, APictureOf184MegabytesGoesBothWaysIn1500OfAddressSpace) {
    NEEDS_POCL();
    ASSERT_TRUE(works(R"({ printf 'P6\n9600 6400\n255\n'; head -c 184320000 <(seq 30000000); } >in.ppm)"));
    for (const auto& [device, coded] : std::vector<std::pair<std::string, std::string>>{
             {"0", "out.jph"}, {"0", "out.jp2"}, {"host", "out.jph"}, {"host", "out.jp2"}}) {
        EXPECT_TRUE(
            works(fmt::format("{0}export POCL_MAX_PTHREAD_COUNT=2 PELWAVE_DEVICE={1}; ulimit -v 1500000; "
                              "pelwave encode in.ppm {2} && pelwave decode {2} back.ppm && cmp in.ppm back.ppm",
                              with_pocl_, device, coded)));
    }
}

}  // namespace
}  // namespace pelwave::test
