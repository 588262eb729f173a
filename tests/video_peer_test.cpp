#include <fmt/core.h>

#include "support/command.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

class PeersOnVideo : public InFolder {
protected:
    void SetUp() override {
        NEEDS_PROGRAM("ffmpeg");
        NEEDS_PROGRAM("ojph_compress");
        NEEDS_PROGRAM("opj_decompress");
    }

    /// A command that gives noisy test frames.
    static std::string ffmpeg_frames(const std::string& size, const std::string& format, int frames) {
        return fmt::format(
            "ffmpeg -v error -y -f lavfi -i testsrc=s={}:r=30000/1001,noise=alls=30:allf=t -frames {} -pix_fmt {} "
            "-strict -1 ",
            size, frames, format);
    }

    static inline const std::string ffmpeg_reads = "ffmpeg -v error -y -i ";
    static inline const std::string openjph_encodes =
        "ojph_compress -i a.yuv -o theirs.j2c -dims '{98,51}' -num_comps 3 -signed false ";
};

TEST_F(PeersOnVideo, ATenBitClipGoesThroughPipesExactlyAndThePeersReadItsFrames) {
    ASSERT_TRUE(
        works(ffmpeg_frames("98x51", "yuv422p10le", 6) + "-f yuv4mpegpipe - | tee a.y4m | pelwave encode - f%05d.jph"));
    EXPECT_TRUE(works("pelwave decode f%05d.jph - | cmp - a.y4m"));
    ASSERT_TRUE(works(ffmpeg_reads + "a.y4m -f rawvideo a.yuv"));
    EXPECT_TRUE(works("for f in f*.jph; do ojph_expand -i $f -o $f.yuv; done; cat f*.jph.yuv | cmp - a.yuv"));
    EXPECT_TRUE(works("pelwave decode f%05d.jph - --to raw | cmp - a.yuv"));

    ASSERT_TRUE(works(openjph_encodes + "-bit_depth 10 -downsamp '{1,1},{2,1},{2,1}' -reversible true"));
    EXPECT_TRUE(works("pelwave decode theirs.j2c - | " + ffmpeg_reads + "- -f rawvideo - | cmp - f00000.jph.yuv"));
}

TEST_F(PeersOnVideo, EveryChromaComesBackAtOddSizesInTilesAndOpenJphAgrees) {
    for (const auto& [format, flags] : {std::pair("yuv420p", "--tile 33x17 --order PCRL --precincts 16x16"),
                                        {"yuv422p", "--tile 7x64 --order CPRL --levels 3 --plt"},
                                        {"yuv411p", "--precincts 8x8,32x32 --tlm"},
                                        {"yuv444p12le", "--order LRCP"},
                                        {"gray10le", ""}}) {
        SCOPED_TRACE(format);
        ASSERT_TRUE(works(ffmpeg_frames("99x51", format, 1) + "a.y4m && " + ffmpeg_reads + "a.y4m -f rawvideo a.yuv"));
        EXPECT_TRUE(works(std::string("pelwave encode a.y4m a.jhc ") + flags +
                          " && pelwave decode a.jhc b.y4m && cmp a.y4m b.y4m"));
        EXPECT_TRUE(works("ojph_expand -i a.jhc -o b.yuv && cmp a.yuv b.yuv"));
    }
}

TEST_F(PeersOnVideo, QualityGivesSubsampledChromaTheSizeThatOpenJphDoes) {
    for (const auto& [layout, spacing] : {std::pair("yuv420", "{2,2}"), {"yuv422", "{2,1}"}, {"yuv444", "{1,1}"}}) {
        ASSERT_TRUE(works(ffmpeg_frames("98x51", std::string(layout) + "p", 1) + "-f rawvideo a.yuv"));
        ASSERT_TRUE(
            works(openjph_encodes + fmt::format("-bit_depth 8 -downsamp '{{1,1}},{0},{0}' -qfactor 70", spacing)));
        ASSERT_TRUE(
            works(fmt::format("pelwave encode a.yuv ours.jhc --quality 70 --size 98x51 --bits 8 --layout {}", layout)));
        // From the first tile on, since the comments differ.
        const auto coded = [&](const char* name) {
            return static_cast<double>(get(name).size() - get(name).find("\xFF\x90"));
        };
        EXPECT_NEAR(coded("ours.jhc") / coded("theirs.j2c"), 1, 0.01) << layout;
    }
}

TEST_F(PeersOnVideo, DpxGoesBothWaysWithFfmpeg) {
    for (const auto& [format, planes, order] : {std::tuple("gbrp10le", "gbrp10le", "big"),
                                                {"gbrp10be", "gbrp10le", "little"},
                                                {"gbrp12le", "gbrp12le", "big"},
                                                {"gbrp12be", "gbrp12le", "little"},
                                                {"gray16le", "gray16le", "big"},
                                                {"gray16be", "gray16le", "little"}}) {
        SCOPED_TRACE(format);
        ASSERT_TRUE(works(ffmpeg_frames("33x9", format, 1) + "a.dpx && pelwave encode a.dpx a.j2c --coder ht"));
        ASSERT_TRUE(works(
            fmt::format("pelwave decode a.j2c b.dpx --byte-order {} && opj_decompress -i a.j2c -o peer.rawl", order)));
        EXPECT_EQ(get("b.dpx").substr(0, 4), order[0] == 'b' ? "SDPX" : "XPDS");
        ASSERT_TRUE(works(
            fmt::format("{0}a.dpx -i b.dpx -map 0 -pix_fmt {1} -f rawvideo a.raw -map 1 -pix_fmt {1} -f rawvideo b.raw",
                        ffmpeg_reads, planes)));
        const std::string samples = get("a.raw");
        EXPECT_TRUE(get("b.raw") == samples);
        // FFmpeg's planes are green, blue and red.
        const std::size_t red = samples.size() - 33 * 9 * 2;
        EXPECT_TRUE(get("peer.rawl") == samples.substr(red) + samples.substr(0, red));
    }
}

TEST_F(PeersOnVideo, TheSharedClipsComeBackExactly) {
    NEEDS_SHARED();
    const std::vector<fs::path> clips = files_in(shared("data/images/video"), {".y4m"});
    ASSERT_EQ(clips.size(), 3U);
    for (const fs::path& clip : clips) {
        EXPECT_TRUE(works(fmt::format("pelwave encode '{0}' - | pelwave decode - - | cmp - '{0}'", clip.string())));
    }
}

TEST_F(PeersOnVideo, KakadusSubsampledFileDecodesAsInOpenJph) {
    NEEDS_SHARED();
    fs::copy(shared("data/formats/jpeg2000/simple_dec_rev53_64x64_yuv.jph"), folder_ / "a.jph");
    EXPECT_TRUE(works("ojph_expand -i a.jph -o peer.yuv && pelwave decode a.jph a.yuv && cmp a.yuv peer.yuv"));
}

TEST_F(PeersOnVideo, SignedRawSamplesAreExactInOpenJpeg) {
    put("a.raw", std::string("\x00\x01\x7F\xFF\xFF\xFF\x80\x00", 8));
    ASSERT_TRUE(
        works("pelwave encode a.raw a.j2c --coder ht --size 2x2 --layout grey --bits 16 --signed --byte-order big"));
    ASSERT_TRUE(works("opj_decompress -i a.j2c -o peer.pgx"));
    EXPECT_EQ(samples_of(parse_pgx(read_file(folder_ / "peer_0.pgx")).view()),
              (std::vector<double>{1, 32767, -1, -32768}));
    EXPECT_TRUE(works("pelwave decode a.j2c b.raw --byte-order big && cmp a.raw b.raw"));
}

}  // namespace
}  // namespace pelwave::test
