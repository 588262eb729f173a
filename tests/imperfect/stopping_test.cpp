#include "faults.hpp"

namespace pelwave::test::faults {
namespace {

/// Counts the reports of progress, and asks to stop at the first.
struct StopAtFirstProgress {
    Control control() {
        return {source.get_token(), [this](double share) {
                    shares.push_back(share);
                    source.request_stop();
                }};
    }

    std::stop_source source;
    std::vector<double> shares;
};

/// All its packets are there, and empty. On a CPU it is several seconds' work at Part 1's usual speed.
ByteString large_flat_stream() {
    constexpr std::int64_t width = 4096;
    const std::int64_t height = std::int64_t{4096} * device().info().limits.compute_units;
    return declaring(width, height, {}, ByteString((height + 32767) / 32768));
}

#define NEEDS_FEW_CORES()                                                                     \
    if (device().info().kind != DeviceKind::cpu || device().info().limits.compute_units > 32) \
    GTEST_SKIP() << "only a few cores take long over one launch"

TEST(StoppingLargeFiles, DecodingHearsItBetweenParts) {
    NEEDS_FEW_CORES();
    const ByteString bytes = large_flat_stream();
    StopAtFirstProgress stop;
    const DecodeResult result = Decoder(device()).run({Reader(bytes), std::nullopt, NewImage(), stop.control()});
    EXPECT_TRUE(fails(ErrorKind::cancelled, "cancelled", [&] { result.throw_if_failed(); }));
    ASSERT_EQ(stop.shares.size(), 1U);
    EXPECT_LE(stop.shares[0], 0.5);
}

TEST(StoppingLargeFiles, TranscodingHearsItBetweenRoundsAndWritesNothing) {
    NEEDS_FEW_CORES();
    struct NoSink final : Sink {
        void write(ByteSpan /*bytes*/) override { ADD_FAILURE() << "the output was begun"; }
    } sink;
    const ByteString bytes = large_flat_stream();
    StopAtFirstProgress stop;
    const RequestResult result = Transcoder(device()).run({Reader(bytes), &sink, stop.control()});
    EXPECT_TRUE(fails(ErrorKind::cancelled, "cancelled", [&] { result.throw_if_failed(); }));
    ASSERT_EQ(stop.shares.size(), 1U);
    EXPECT_LE(stop.shares[0], 0.25);
}

}  // namespace
}  // namespace pelwave::test::faults
