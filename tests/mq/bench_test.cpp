#include <nlohmann/json.hpp>

#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test::mq {
namespace {

TEST(MqBench, TimesPartOneAndATargetOfTheLossySize) {
    const TemporaryFolder folder;
    Random random(41);
    save(make_picture({{90, 70}, Format(SampleType::u8)}, Content::noise, random).view(), folder / "in.pgm");
    const Outcome outcome =
        shell({pelwave_command(), "bench", folder / "in.pgm", "--coder", "mq", "--target", "--seconds", "0", "--json"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const auto cases = nlohmann::json::parse(outcome.out)["cases"];
    ASSERT_EQ(cases.size(), 3U);
    EXPECT_TRUE(cases[0]["decode"]["stages_ms"].contains("MQ passes"));
    EXPECT_TRUE(cases[2]["encode"]["stages_ms"].contains("rank passes (host)"));
    if (nlohmann::json::parse(outcome.out)["device"] != Device::host_info().name) {
        EXPECT_GT(cases[0]["decode"]["device"].at("small_budget").at("frames_per_s"), 0);
    }
    EXPECT_LE(cases[2]["bytes"], cases[1]["bytes"]);
}

}  // namespace
}  // namespace pelwave::test::mq
