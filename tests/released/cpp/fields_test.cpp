#include <pelwave/field_difference.hpp>
#include <pelwave/fields.hpp>

#include "common.hpp"

namespace released {
namespace {

TEST(ReleasedFields, Differences) {
    const ByteVector rows{1, 9, 4, 2, 5, 5, 6, 7};
    const Image frame = upload(device(), view(rows, {2, 4}));
    EXPECT_EQ(samples(field_difference(frame)), (Samples{3, 7, 1, 2}));
    const HostImage map = blank(field_difference_shape(frame.shape()));
    field_difference(device(), frame, map.view());
    EXPECT_EQ(samples(map), (Samples{3, 7, 1, 2}));

    EXPECT_EQ(default_field_block, (Extent{16, 16}));
    EXPECT_EQ(samples(field_block_sums(frame)), Samples{13});
    EXPECT_EQ(samples(field_block_sums(frame, {2, 2})), (Samples{10, 3}));
    const HostImage sum = blank(field_block_sums_shape(frame.shape()));
    field_block_sums(device(), frame, sum.view());
    EXPECT_EQ(samples(sum), Samples{13});
    const HostImage sums = blank(field_block_sums_shape(frame.shape(), {2, 2}));
    field_block_sums(device(), frame, sums.view(), {2, 2});
    EXPECT_EQ(samples(sums), (Samples{10, 3}));

    EXPECT_EQ(field_totals(frame), std::vector<std::uint64_t>{13});
    EXPECT_EQ(field_totals(device(), frame), std::vector<std::uint64_t>{13});
    const HostImage totals = blank(field_totals_shape(frame.shape()));
    field_totals(device(), frame, totals.view());
    EXPECT_EQ(samples(totals), Samples{13});
}

/// Drifting waves, whose odd rows are half a frame later.
HostImage top_first_frame(int number) {
    HostImage frame(Shape{{64, 48}});
    for (int y = 0; y < 48; ++y) {
        const double time = number + 0.5 * (y % 2);
        for (int x = 0; x < 64; ++x) {
            const double wave = std::sin((x + 3 * time) / 5 + 2 * std::sin((y + time) / 17));
            frame.view().row(y)[x] = static_cast<std::byte>(std::lround(128 + 90 * wave));
        }
    }
    return frame;
}

TEST(ReleasedFields, Verdicts) {
    FieldMeter meter(device());
    std::vector<FieldMeasures> measures(8);
    for (int number = 0; number < 8; ++number) measures[number] = meter.measure(top_first_frame(number).view());
    const FieldMeasures still{.difference = 0,
                              .motion = 0,
                              .shared_motion = 0,
                              .bottom_lead = 0,
                              .bottom_excess = 0,
                              .noise = 0,
                              .gap_rise = 0};
    EXPECT_TRUE(measures[1].difference > 0 && measures[1].motion > 0 && measures[1].bottom_lead > 0);
    EXPECT_GT(measures[1].combing(), still.combing());

    const FieldReport report = classify_fields(measures);
    const FieldFinding finding{.verdict = FieldVerdict::top_first, .confidence = 0.5};
    const FieldReport wanted{
        .clip = finding, .ranges = {FieldRange{.first = 0, .last = 7, .finding = finding}}, .frames = {8, finding}};
    EXPECT_EQ(report.clip.verdict, wanted.clip.verdict);
    EXPECT_GT(report.clip.confidence, wanted.clip.confidence);
    EXPECT_EQ(report.ranges.at(0).last, wanted.ranges[0].last);
    EXPECT_EQ(report.frames.size(), wanted.frames.size());

    using enum FieldVerdict;
    std::string names;
    for (const FieldVerdict verdict :
         {progressive, top_first, bottom_first, telecine, field_shifted, mixed, undetermined}) {
        names.append(to_string(verdict)).append(" ");
    }
    EXPECT_EQ(names, "progressive tff bff telecine field-shifted mixed undetermined ");
}

TEST(ReleasedFields, CombingIsDrawnInRed) {
    const ByteVector zigzag{0, 255, 0, 255, 0, 255};
    const HostImage picture = blank({{1, 6}, rgb8});
    draw_combing(device(), view(zigzag, {1, 6}), picture.view());
    EXPECT_GT(picture.view().sample(0, 2, 0), picture.view().sample(0, 2, 1));
}

}  // namespace
}  // namespace released
