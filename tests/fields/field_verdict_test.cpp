#include <fmt/core.h>

#include "fields/clips.hpp"

namespace pelwave::test {
namespace {

using enum FieldVerdict;

FieldReport analysed(const Cadence& cadence, const Filming& filming = {}) {
    FieldMeter meter(device());
    std::vector<FieldMeasures> measures;
    for (const FieldTimes& times : cadence) measures.push_back(meter.measure(film_frame(times, filming).view()));
    return classify_fields(measures);
}

/// For example "mixed: 0-19 progressive 20-39 tff".
std::string told(const FieldReport& report) {
    std::string text = fmt::format("{}:", to_string(report.clip.verdict));
    for (const auto& [first, last, finding] : report.ranges) {
        text += fmt::format(" {}-{} {}", first, last, to_string(finding.verdict));
    }
    return text;
}

TEST(FieldKernels, TheMeterSeesWhichFieldLeadsAndTheMapWhereItCombs) {
    const Filming left_moves{.size = {35, 15}, .scene = [](double x, double y, double time) {
                                 return drifting_waves(x, y, x < 20 ? time : 0);
                             }};
    FieldMeter meter(device());
    EXPECT_EQ(meter.measure(film_frame({0, 0.5}, left_moves).view()).noise, 0);
    const FieldMeasures measures = meter.measure(film_frame({1, 1.5}, left_moves).view());
    EXPECT_NEAR(measures.bottom_lead / measures.shared_motion, 1, 0.15);

    const HostImage map({left_moves.size, rgb8});
    draw_combing(device(), film_frame({0, 2}, left_moves).view(), map.view());
    const auto redness = [&](const Box& box) {
        const std::vector<double> samples = samples_of(map.view().crop(box));
        double sum = 0;
        for (std::size_t index = 0; index < samples.size(); index += 3) sum += samples[index] - samples[index + 1];
        return sum / (box.width * box.height);
    };
    EXPECT_GT(redness({0, 0, 20, 15}), 100);
    EXPECT_EQ(redness({20, 0, 15, 15}), 0);
}

TEST(FieldVerdicts, EachKindIsToldAtEveryDepthAndPhaseAndItsMirrorToo) {
    for (const FieldVerdict verdict : {progressive, top_first, bottom_first, telecine, field_shifted}) {
        for (int skipped = 0; skipped < 5; ++skipped) {
            Cadence cadence = cadence_of(verdict, 8 + skipped);
            cadence.erase(cadence.begin(), cadence.begin() + skipped);
            const FieldReport report = analysed(cadence, {.bits = 8 + 2 * skipped});
            EXPECT_EQ(told(report), fmt::format("{0}: 0-7 {0}", to_string(verdict)));
            EXPECT_GT(report.clip.confidence, 0.8);

            for (FieldTimes& times : cadence) std::swap(times.top, times.bottom);
            const FieldVerdict mirror = verdict == top_first      ? bottom_first
                                        : verdict == bottom_first ? top_first
                                                                  : verdict;
            EXPECT_EQ(analysed(cadence).clip.verdict, mirror);
        }
    }
}

TEST(FieldVerdicts, AMixedClipGetsItsRanges) {
    EXPECT_EQ(
        told(analysed(cadence_of(progressive, 20) + cadence_of(top_first, 20, 20) + cadence_of(progressive, 20, 40))),
        "mixed: 0-19 progressive 20-39 tff 40-59 progressive");
}

TEST(FieldVerdicts, CutsAndRepeatedFramesChangeNoVerdict) {
    EXPECT_EQ(told(analysed(cadence_of(top_first, 6) + cadence_of(top_first, 6, 100))), "tff: 0-11 tff");
    EXPECT_EQ(told(analysed(cadence_of(telecine, 8) + cadence_of(telecine, 10, 100))), "telecine: 0-17 telecine");
    const Cadence stalling{{0, 0.5}, {1, 1.5}, {1.5, 1.5}, {2, 2.5}};
    EXPECT_EQ(told(analysed(stalling)), "tff: 0-3 tff");
    Cadence on_threes;
    for (const FieldTimes& times : cadence_of(progressive, 4)) on_threes.insert(on_threes.end(), 3, times);
    EXPECT_EQ(told(analysed(on_threes)), "progressive: 0-11 progressive");
}

TEST(FieldVerdicts, WhatCannotTellIsUndetermined) {
    EXPECT_EQ(told(analysed({})), "undetermined:");
    EXPECT_EQ(told(analysed(cadence_of(top_first, 1))), "undetermined: 0-0 undetermined");
    EXPECT_EQ(told(analysed(cadence_of(top_first, 3), {.size = {9, 3}})), "undetermined: 0-2 undetermined");
    Random random(1);
    const auto still_with_noise = [&](double x, double y, double) {
        return drifting_waves(x, y, 0) + random.small(-100, 100) / 2000.0;
    };
    EXPECT_EQ(told(analysed(cadence_of(top_first, 20), {.scene = still_with_noise})),
              "undetermined: 0-19 undetermined");
    EXPECT_EQ(told(analysed(cadence_of(top_first, 8) + Cadence(12, {8, 8}))), "tff: 0-10 tff 11-19 undetermined");
}

TEST(FieldVerdicts, FineStripesAreNotInterlacing) {
    for (const int period : {2, 3, 4}) {
        for (const int roll : {0, 1}) {
            const auto striped = [&](double x, double y, double time) {
                return 0.6 * drifting_waves(x, y, time) + (std::lround(y + roll * time) % period == 0 ? 0.4 : 0);
            };
            SCOPED_TRACE(fmt::format("period {}, rolling by {}", period, roll));
            EXPECT_EQ(analysed(cadence_of(progressive, 8), {.scene = striped}).clip.verdict, progressive);
            EXPECT_EQ(analysed(Cadence(4, {0, 0}), {.scene = striped}).clip.verdict, undetermined);
        }
    }
    for (const double gain : {0.0, 0.5}) {
        const auto scan_lines = [&](double x, double y, double time) {
            return drifting_waves(x, y, time) * (std::lround(y) % 2 == 0 ? 1 : gain);
        };
        const Filming filming{.size = {160, 105}, .scene = scan_lines};
        EXPECT_EQ(analysed(cadence_of(progressive, 8), filming).clip.verdict, progressive) << gain;
    }
}

TEST(FieldVerdicts, TheMeterRefusesAFrameOfAnotherShape) {
    FieldMeter meter(device());
    meter.measure(film_frame({0, 0}).view());
    EXPECT_TRUE(fails(ErrorKind::argument, "follows one of 67x49", [&] {
        meter.measure(film_frame({0, 0}, {.size = {8, 8}}).view());
    }));
    EXPECT_TRUE(fails(ErrorKind::argument, "one frame at a time", [&] {
        meter.measure(Image(device(), {{8, 8, 2}}));
    }));
}

}  // namespace
}  // namespace pelwave::test
