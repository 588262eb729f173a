#include "codec/decode/open_request.hpp"
#include "decoding.hpp"

namespace pelwave::test {
namespace {

struct Transcoded final : Sink {
    Transcoded(const Source& source, const TranscodeOptions& options, const Device& on = device()) {
        for (const std::string& warning : transcode(on, source, *this, options)) warnings.listener()(warning);
    }
    void write(ByteSpan more) override { bytes.insert(bytes.end(), more.begin(), more.end()); }

    ByteString bytes;
    Warnings warnings;
};

void expect_same_both_ways(const Source& source, const Device& on = device()) {
    const Planes expected = decode_planes(source, {}, on);
    const Transcoded ht(source, {}, on);
    EXPECT_EQ(inspect(MemorySource(ht.bytes)).coder, BlockCoder::ht);
    EXPECT_TRUE(all_agree(expected, decode_planes(MemorySource(ht.bytes), {}, on)));
    const Transcoded back(MemorySource(ht.bytes), {.coder = BlockCoder::mq}, on);
    EXPECT_EQ(inspect(MemorySource(back.bytes)).coder, BlockCoder::mq);
    EXPECT_TRUE(all_agree(expected, decode_planes(MemorySource(back.bytes), {}, on)));
}

TEST(TranscodeKernels, BlocksThatEndAfterAnyPassKeepTheirSamples) {
    NEEDS_PROGRAM("opj_compress");
    for (int round = 0; round < rounds(2, 1); ++round) {
        const ByteString bytes = openjpeg_stream(drawn({37, 21}, 1, Content::noise).view(),
                                                 fmt::format("-n 2 -b 8,8 -r 2.5 -M {}", 8 * round));
        expect_same_both_ways(MemorySource(bytes));

        const Transcoded ht(MemorySource(bytes), {});
        const MemorySource source(ht.bytes);
        const DecodeOptions options;
        detail::OpenFile file(source, {});
        detail::OpenRequest request(file, selection_of(options));
        detail::PacketPlans plans(1);
        request.plan_packets(plans);
        EXPECT_GT(std::ranges::count(request.packets().coded().blocks, 2, &detail::CodedBlock::passes), 0)
            << "no block has SigProp";
    }
}

TEST(Transcode, ConformanceStreamsKeepTheirSamples) {
    NEEDS_SHARED();
    for (const char* name :
         {"part1/p0_02.j2k", "part1/p0_03.j2k", "part1/p0_04.j2k", "part1/p0_06.j2k", "part1/p0_10.j2k",
          "part1/p0_13.j2k", "part1/p1_05.j2k", "part1/p1_06.j2k", "part1/p1_07.j2k", "part1/hifi_p1_02.j2k",
          "ht/ds0_hm_06_b18.j2k", "ht/ds0_ht_04_b11.j2k", "ht/ds1_ht_05_b11.j2k"}) {
        SCOPED_TRACE(name);
        expect_same_both_ways(FileSource(shared("data/conformance") / name));
    }
}

TEST(Transcode, ABudgetChangesNoByte) {
    const ByteString bytes = our_stream(drawn({300, 200}).view(), {.quality = 60, .block = {32, 32}});
    for (const BlockCoder coder : {BlockCoder::ht, BlockCoder::mq}) {
        const Device small = open_device({.memory_budget = 400'000});
        EXPECT_EQ(Transcoded(MemorySource(bytes), {coder}, small).bytes,
                  Transcoded(MemorySource(bytes), {coder}).bytes);
    }
}

TEST(Transcode, KeepsTheBoxesAndCommentsOrSaysWhatIsLost) {
    NEEDS_SHARED();
    const FileSource source(shared("data/formats/jpeg2000/Reagan.jp2"));
    const FileInfo before = inspect(source);
    const Transcoded ht(source, {});
    const FileInfo after = inspect(MemorySource(ht.bytes));
    EXPECT_EQ(after.container, Container::jph);
    EXPECT_EQ(after.metadata, before.metadata);
    EXPECT_EQ(after.comments, before.comments);
    EXPECT_EQ(after.boxes.size(), before.boxes.size());
    EXPECT_TRUE(Transcoded(source, {.in_boxes = false}).warnings.say("drops the boxes"));

    EXPECT_TRUE(Transcoded(FileSource(shared("data/conformance/part1/p0_03.j2k")), {})
                    .warnings.say("8 quality layers are merged"));
    const FileSource paletted(shared("data/formats/jpeg2000/openjpeg-lossless-indexed-u8-rgb-u8.jp2"));
    expect_same_both_ways(paletted);
    EXPECT_TRUE(fails(ErrorKind::unsupported, "needs its boxes", [&] { Transcoded(paletted, {.in_boxes = false}); }));
}

class PeersOfTheTranscoder : public InFolder {};

TEST_F(PeersOfTheTranscoder, DecodeTheSameSamplesAndCallTheFilesValid) {
    NEEDS_PROGRAM("ojph_expand");
    NEEDS_PROGRAM("jpylyzer");
    save(drawn({200, 150}).view(), folder_ / "in.ppm");
    for (const char* flags : {"", "-I -r 40,12 -b 32,32 -PLT", "-r 9 -M 63 -t 90,70 -TLM -SOP -EPH"}) {
        SCOPED_TRACE(flags);
        ASSERT_TRUE(works(fmt::format(
            "opj_compress -i in.ppm -o a.jp2 -n 4 {} && pelwave transcode a.jp2 b.jph && pelwave transcode b.jph c.jp2",
            flags)));
        EXPECT_TRUE(
            works("cp b.jph b.jp2; for n in a b c; do opj_decompress -i $n.jp2 -o $n.raw || exit; done; cmp a.raw "
                  "b.raw && cmp a.raw c.raw"));
        ASSERT_TRUE(works("ojph_expand -i b.jph -o b.ppm && opj_decompress -i a.jp2 -o a.ppm"));
        EXPECT_TRUE(agree(load(folder_ / "a.ppm").view(), load(folder_ / "b.ppm").view(),
                          std::string(flags).starts_with("-I") ? 1 : 0));
        EXPECT_TRUE(ends(0, "True</isValid>", "jpylyzer --format jph b.jph"));
        EXPECT_TRUE(ends(0, "True</isValid>", "jpylyzer c.jp2"));
    }
    EXPECT_TRUE(ends(0, "2 frames", "mkdir in; cp a.jp2 c.jp2 in; pelwave transcode in out/"));
    EXPECT_EQ(listing("out"), "a.jph c.jph");
    EXPECT_TRUE(ends(1, "cut short", "head -c 999 a.jp2 >in/a.jp2; pelwave transcode in/a.jp2 out/a.jph"));
    EXPECT_EQ(get("out/a.jph"), get("b.jph"));
}

}  // namespace
}  // namespace pelwave::test
