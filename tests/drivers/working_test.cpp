// The real device works under other drivers' answers and limits, and must give what it gives under its own.

#include <algorithm>

#include "drivers/posing_driver.hpp"
#include "runtime/scarce_driver.hpp"
#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

HostImage noisy_rgb(Extent size) {
    Random random(7);
    return make_picture({size, Format(SampleType::u8, 3)}, [&](std::size_t x, std::size_t y, int c) {
        return static_cast<double>((x + 2 * y + 50 * static_cast<std::size_t>(c)) % 200 + random.size(0, 30));
    });
}

/// The codestream's bytes, and then the samples that they give.
std::vector<double> round_trip(const Device& on, const HostImage& picture, const EncodeOptions& options) {
    const Codestream coded = Encoder(on, options).encode(picture.view());
    const HostImage back(picture.shape());
    Decoder(on, {.components = {2, 1, 0}}).decode(coded.bytes(), back.view());
    std::vector<double> results(coded.bytes().begin(), coded.bytes().end());
    std::ranges::copy(samples_of(back.view()), std::back_inserter(results));
    return results;
}

/// Of both coders with and without rate control, a pixel kernel with a halo, and a reduction.
std::vector<std::vector<double>> results_on(const Device& on) {
    const HostImage picture = noisy_rgb({150, 45});
    std::vector<std::vector<double>> results;
    for (const BlockCoder coder : {BlockCoder::ht, BlockCoder::mq}) {
        results.push_back(round_trip(on, picture, {.coder = coder, .levels = 2, .block = {16, 16}}));
        results.push_back(round_trip(on, picture, {.coder = coder, .bytes = 5000, .levels = 2, .block = {16, 16}}));
    }
    const Image image = upload(on, picture.view());
    results.push_back(samples_of(download(convolve(image, {{0.25, 0.5, 0.25}, {0.25, 0.5, 0.25}})).view()));
    for (const Statistics& each : statistics(image)) results.push_back({each.minimum, each.maximum, each.mean});
    return results;
}

std::size_t most_groups(const PosingDriver& driver, const std::string& kernel) {
    return std::ranges::max(driver.launches.at(kernel));
}

TEST(PosedWork, SmallWorkGroupsGiveTheSame) {
    const auto expected = results_on(device());
    for (const std::size_t largest : {128, 32}) {
        PosingDriver driver({radeon_on_rocm()});
        driver.devices[0].largest_group = largest;
        EXPECT_TRUE(results_on(Device::select("0", {.cache_folder = ""})) == expected) << largest;
    }
}

TEST(PosedWork, KernelsThatFellBackGiveTheSame) {
    const auto expected = results_on(device());
    PosingDriver driver({iris_xe()});
    driver.before_build = [](const PosingDriver::Build& build) {
        return build.options.find("TEAM_SUB_GROUPS") != std::string::npos ? CL_BUILD_PROGRAM_FAILURE : CL_SUCCESS;
    };
    int warnings = 0;
    const Device on = Device::select("0", {.cache_folder = "", .on_warning = [&](const std::string&) { ++warnings; }});
    EXPECT_TRUE(results_on(on) == expected);
    EXPECT_EQ(warnings, 1);
}

TEST(PosedWork, LaunchesThatAreCutGiveTheSame) {
    const auto expected = results_on(device());
    const DeviceOptions options{.cache_folder = "", .limits = {.groups_per_launch = 1}};
    EXPECT_TRUE(results_on(open_device(options)) == expected);

    const PosingDriver driver({radeon_on_rocm()});
    EXPECT_TRUE(results_on(Device::select("0", options)) == expected);
    for (const char* kernel : {"analyse", "synthesise", "encode_team", "decode_quads", "decode_team", "model_blocks",
                               "encode_block_symbols", "decode_passes", "join_planes", "run_pixels"}) {
        EXPECT_EQ(most_groups(driver, kernel), 1U) << kernel;
    }
}

TEST(PosedWork, WhatRusticlCannotAllocateIsDoneInPieces) {
    const HostImage picture = noisy_rgb({700, 600});
    const auto expected = round_trip(device(), picture, {.levels = 2});
    const PosingDriver driver({radeon_on_rusticl()});
    ScarceDriver scarce(3'000'000);
    scarce.refuses_at_once = true;
    EXPECT_TRUE(round_trip(Device::select("0", {.cache_folder = ""}), picture, {.levels = 2}) == expected);
    EXPECT_GT(scarce.refusals, 0);
}

TEST(PosedWork, WhatIntelCannotCommitAtALaunchIsDoneInPieces) {
    const HostImage picture = noisy_rgb({700, 600});
    const auto expected = round_trip(device(), picture, {.levels = 2});
    PosingDriver driver({iris_xe()});
    ScarceDriver counting;
    driver.before_launch = [&] {
        counting.refusals += counting.held > 3'000'000 ? 1 : 0;
        return counting.held > 3'000'000 ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
    };
    const Device on = Device::select("0", {.cache_folder = "", .teamwork = Teamwork::local_memory});
    EXPECT_TRUE(round_trip(on, picture, {.levels = 2}) == expected);
    EXPECT_GT(counting.refusals, 0);
}

}  // namespace
}  // namespace pelwave::test
