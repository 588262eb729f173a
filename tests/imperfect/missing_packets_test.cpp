#include "faults.hpp"

namespace pelwave::test::faults {
namespace {

using MissingPackets = InFolder;

/// The one resolution has precincts of 2^log2 a side.
detail::ComponentCoding precincts_of(int log2) {
    return {.precincts = {{log2, log2}}};
}

bool is_refused(const ByteString& bytes) {
    return fails(ErrorKind::cut_short, "nearly all packets", [&] { decoded_info(MemorySource(bytes)); });
}

TEST_F(MissingPackets, AreRefusedOnlyIfNearlyAllAreAndThePictureIsLarge) {
    // 4160 by 4096 in 4160 packets.
    EXPECT_TRUE(is_refused(declaring(4160, 4096, precincts_of(6), ByteString(41))));
    EXPECT_FALSE(is_refused(declaring(4160, 4096, precincts_of(6), ByteString(42))));
    EXPECT_FALSE(is_refused(declaring(4096, 4096, precincts_of(6), {})));
    EXPECT_FALSE(is_refused(declaring(1024, 1024, precincts_of(0), {})));
    EXPECT_TRUE(is_refused(declaring(1025, 1024, precincts_of(0), {})));
    // 87 packets.
    EXPECT_TRUE(is_refused(declaring(260000, 260000, {.levels = 5}, ByteString(8))));
    EXPECT_FALSE(is_refused(declaring(260000, 260000, {.levels = 5}, ByteString(9))));
}

TEST_F(MissingPackets, AreCountedAndNotGuessedFromTheBytes) {
    // The first packet of a small picture serves for that of a large one.
    const ByteString small = our_stream(drawn({64, 64}, 1, Content::noise).view(), {.levels = 0});
    const ByteString packet(small.begin() + static_cast<std::ptrdiff_t>(tile_parts(small)[0]) + 14, small.end() - 2);
    detail::ComponentCoding coding = precincts_of(6);
    coding.style = detail::block_style::ht;
    EXPECT_TRUE(is_refused(declaring(16384, 8192, coding, packet)));
    const ByteString plentiful = declaring(4160, 4096, coding, joined({packet, packet}));
    ASSERT_GT(plentiful.size(), 4300U);
    EXPECT_TRUE(fails(ErrorKind::cut_short, "has 2 at most", [&] { Decoder(device()).decode(plentiful); }));
}

TEST_F(MissingPackets, AreRefusedByEveryCommandBeforeTheDriverStarts) {
    write_file(folder_ / "wide.j2k", declaring(1 << 27, 64, {.levels = 5}, ByteString(6)));
    for (const char* command : {"decode wide.j2k a.pgm", "transcode wide.j2k a.jph", "compare wide.j2k wide.j2k"}) {
        EXPECT_TRUE(ends(1, "the file has 6 at most; --partial decodes what there is\n",
                         fmt::format("ulimit -f 100; pelwave --device 'no such device' {}", command)));
    }
    EXPECT_EQ(listing("."), "wide.j2k");
    EXPECT_TRUE(ends(0, "warning      nearly all packets are missing", "pelwave info wide.j2k"));
    EXPECT_TRUE(ends(0, "count as empty", "pelwave decode wide.j2k a.pgm --partial --region 9,9,2,1"));
    EXPECT_TRUE(get("a.pgm").ends_with("\x80\x80"));
}

TEST_F(MissingPackets, WithPartialTheBudgetBoundsTablesAndStrips) {
    const Device small = Device::best({.memory_budget = 64 << 20});
    const ByteString huge = declaring(260000, 260000, {.levels = 5}, ByteString(6));
    const auto ignore = [](const std::vector<HostView>&) {};
    EXPECT_TRUE(fails(ErrorKind::memory, "memory budget",
                      [&] { Decoder(small, {.partial = true}).decode_strips(MemorySource(huge), ignore); }));

    const ByteString wide = declaring(1 << 24, 64, {.levels = 0}, {});
    std::size_t strip_rows = 0;
    const auto stop_at_first = [&](const std::vector<HostView>& rows) {
        strip_rows = rows[0].shape().extent.height;
        throw Error(ErrorKind::cancelled, "enough");
    };
    EXPECT_TRUE(fails(ErrorKind::cancelled, "enough",
                      [&] { Decoder(small, {.partial = true}).decode_strips(MemorySource(wide), stop_at_first); }));
    EXPECT_EQ(strip_rows, 4U);
}

}  // namespace
}  // namespace pelwave::test::faults
