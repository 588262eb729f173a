#include <csignal>

#include "support/command.hpp"
#include "support/devices.hpp"

namespace pelwave::test {
namespace {

using namespace std::string_literals;

const std::string header = "YUV4MPEG2 W2 H2 F25:1 It A1:1 C420mpeg2\n";
const std::string four_frames = header + "FRAME\naaaaaaFRAME\nbbbbbbFRAME\nccccccFRAME\ndddddd";

std::string pgm(const std::string& row) {
    return "P5\n" + std::to_string(row.size() / 2) + " 2\n255\n" + row;
}

class Sequences : public InFolder {
protected:
    void SetUp() override { put("clip.y4m", four_frames); }
};

TEST_F(Sequences, AClipToOneNameShowsTheNumberedForm) {
    EXPECT_TRUE(ends(2, "as in out_%05d.jph", "pelwave encode clip.y4m out.jph"));
    EXPECT_TRUE(ends(2, "as in out_%05d.jph", "cat clip.y4m | pelwave encode - out.jph"));
    EXPECT_TRUE(ends(2, "as in out_%05d.pgx", "pelwave encode clip.y4m - >all.jph && pelwave decode all.jph out.pgx"));
    put("two.pgm", pgm("aaaa") + pgm("bbbb"));
    EXPECT_TRUE(ends(2, "as in out_%05d.jph", "pelwave encode two.pgm out.jph"));
    EXPECT_EQ(listing("."), "all.jph clip.y4m two.pgm");
}

TEST_F(Sequences, FramesFollowEachOtherInPipesAndFiles) {
    EXPECT_EQ(type("pelwave encode clip.y4m - --to jhc --json | pelwave decode - -").out, four_frames);
    EXPECT_EQ(type("pelwave encode <(cat clip.y4m) - >all && pelwave decode all - --to .RAW").out,
              "aaaaaabbbbbbccccccdddddd");
    put("two.pgm", pgm("aaaa") + pgm("bbbbbb"));
    EXPECT_EQ(type("cat two.pgm | pelwave encode - - | pelwave decode - - --to pgm").out, get("two.pgm"));
    for (const std::string form : {"png", "dpx", "dpx --byte-order little"}) {
        const std::string there = "pelwave encode two.pgm - | pelwave decode - - --to " + form;
        EXPECT_EQ(type(there + " | pelwave encode - - | pelwave decode - - --to pgm").out, get("two.pgm")) << form;
    }
    // Some writers leave the length of the last box open.
    std::string open_ended = get("all");
    open_ended.replace(open_ended.find("jp2c") - 4, 4, 4, '\0');
    put("all", open_ended);
    EXPECT_EQ(type("pelwave decode all -").out, four_frames);
    EXPECT_TRUE(works("pelwave encode clip.y4m frames/ --start-number 08"));
    EXPECT_EQ(listing("frames"), "clip_00008.jph clip_00009.jph clip_00010.jph clip_00011.jph");
}

TEST_F(Sequences, NumbersStartAnywhereAndKeepTheirGaps) {
    for (const char* number : {"98", "99", "102", "0103"})
        put("in/100%_"s + number + ".pgm", pgm("aa"s + number[1] + "a"));
    EXPECT_TRUE(ends(0, "2 of the numbers from 98 to 103 have no file", "pelwave encode in/100%%_%d.pgm a/%04d.jph"));
    EXPECT_EQ(listing("a"), "0098.jph 0099.jph 0102.jph 0103.jph");
    EXPECT_TRUE(works("pelwave decode a/%04d.jph b/%d.pgm --start-number 1"));
    EXPECT_EQ(listing("b"), "1.pgm 2.pgm 5.pgm 6.pgm");
    EXPECT_EQ(get("b/5.pgm"), pgm("aa0a"));
    EXPECT_TRUE(ends(0, "missing      2", "pelwave info a/%04d.jph"));
    EXPECT_TRUE(ends(1, "no file has such a name", "pelwave decode a/%05d.jph b"));
    EXPECT_TRUE(ends(0, "my%20dog.jph: ", "pelwave encode b/1.pgm my%20dog.jph"));
}

TEST_F(Sequences, AFolderMixesSizesAndOneBadFileStopsNoOther) {
    put("in/f10.PGM", pgm("aaaaaa"));
    put("in/f9.pgm", pgm("bbbb"));
    for (const char* other : {"notes.txt", "._f9.pgm", "deeper.png/f.pgm", "bad.png"}) put("in/"s + other, "other");
    const Outcome outcome = type("pelwave encode in out --to jhc");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(outcome.out.starts_with("out: 2 frames, 1 failed, 2 of other kinds passed over")) << outcome.out;
    EXPECT_NE(outcome.err.find("in/bad.png: not a PNG"), std::string::npos) << outcome.err;
    EXPECT_EQ(listing("out"), "f10.jhc f9.jhc");
    EXPECT_EQ(type("pelwave decode out - --to pgm").out, pgm("bbbb") + pgm("aaaaaa"));
    EXPECT_TRUE(works("pelwave decode out back"));
    EXPECT_EQ(listing("back"), "f10.png f9.png");
    EXPECT_TRUE(ends(1, "f10.jhc: the picture is 3x2", "pelwave decode out mixed.y4m"));
    EXPECT_TRUE(ends(1, "no file that ends in .jph", "pelwave decode in back"));
}

TEST_F(Sequences, NoOutputReplacesAnInputOrAnotherOutput) {
    for (const char* name : {"a.pgm", "a.pnm", "b.pgm", "c.pgm"}) put("in/"s + name, pgm("aaaa"));
    ASSERT_TRUE(works("mkdir out && ln -s ../in/b.pgm out/c.jph"));
    const Outcome outcome = type("pelwave encode in out");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_NE(outcome.err.find("in/a.pgm: left out, since in/a.pnm would become out/a.jph too"), std::string::npos);
    EXPECT_NE(outcome.err.find("out/c.jph: the output would replace an input"), std::string::npos) << outcome.err;
    EXPECT_EQ(listing("out"), "b.jph c.jph");
    EXPECT_EQ(get("in/b.pgm"), pgm("aaaa"));
}

TEST_F(Sequences, ACutOffStreamKeepsItsWholeFramesAndIsResumed) {
    EXPECT_TRUE(ends(1, "cut short: frame 2 has 3 of its 6 bytes", "head -c -15 clip.y4m | pelwave encode - o/%d.jph"));
    EXPECT_EQ(listing("o"), "0.jph 1.jph");
    put("o/1.jph", "kept");
    put("o/2.jph", "");
    EXPECT_TRUE(ends(0, "2 frames, 2 there already", "cat clip.y4m | pelwave encode - o/%d.jph --skip-existing"));
    EXPECT_EQ(get("o/1.jph"), "kept");

    EXPECT_TRUE(ends(1, "o/1.jph: not JPEG 2000", "pelwave decode o/%d.jph back.y4m"));
    EXPECT_EQ(get("back.y4m"), header + "FRAME\naaaaaaFRAME\nccccccFRAME\ndddddd");
    put("back.y4m", "earlier");
    EXPECT_TRUE(ends(1, "frame 1: cut short", "cat o/[02].jph | head -c -5 | pelwave decode - back.y4m"));
    EXPECT_EQ(get("back.y4m"), "earlier");
    EXPECT_TRUE(
        ends(0, "o/3.jph: this file is from an earlier run", "head -c -12 clip.y4m | pelwave encode - o/%d.jph"));
    EXPECT_TRUE(ends(1, "no FRAME", "sed s/H2/H1/ clip.y4m | pelwave encode - wrong/"));
    EXPECT_EQ(listing("."), "back.y4m clip.y4m o");
}

TEST_F(Sequences, FailedWritesLeaveEarlierOutputsAloneAndEndTheRun) {
    put("back.raw", "earlier");
    ASSERT_TRUE(works("head -c 6000000 /dev/zero | pelwave encode - o/ --size 1000x500 --layout grey --bits 8"));
    // The limit must leave room for the driver's own temporary files.
    EXPECT_TRUE(ends(1, "back.raw: cannot write: File too large", "ulimit -f 4000 && pelwave decode o back.raw"));
    EXPECT_EQ(get("back.raw"), "earlier");
    EXPECT_TRUE(ends(1, "10 files could not be written", "pelwave decode o back.raw/%d.raw"));
    EXPECT_EQ(listing("."), "back.raw clip.y4m o");
}

TEST_F(Sequences, AnInterruptionLeavesNoTemporaryFile) {
    ASSERT_TRUE(works("pelwave encode clip.y4m - >all && mkdir o && mkfifo pipe"));
    EXPECT_TRUE(ends(128 + SIGTERM, "",
                     "exec 3<>pipe; cat all >&3; pelwave decode pipe o/a.y4m 3>&- & "
                     "until ls -A o | grep tmp || ! kill -0 $!; do sleep 0.02; done; kill $!; wait $!"));
    EXPECT_EQ(listing("o"), "");
}

TEST_F(Sequences, RawSamplesNeedTheirWholeGeometry) {
    const std::string encode = "pelwave encode a.raw a.jph --size 2x1 --layout grey --bits 12";
    put("a.raw", "\x00\x01\x13\x88"s);
    EXPECT_TRUE(ends(1, "--size, --layout and --bits", "pelwave encode a.raw a.jph"));
    EXPECT_TRUE(ends(2, "--size, --layout and --bits", "pelwave encode a.raw a.jph --size 2x1"));
    EXPECT_TRUE(ends(2, "--byte-order", encode));
    EXPECT_TRUE(ends(1, "the sample at (1, 0) of component 0 is 5000", encode + " --byte-order big"));
    put("a.raw", "abcdef");
    EXPECT_TRUE(ends(1, "6 bytes are not whole frames of 4", encode + " --byte-order little"));
    EXPECT_EQ(listing("."), "a.raw clip.y4m");

    ASSERT_TRUE(works("pelwave encode a.raw a.jph --size 2x1 --layout rgb --bits 8 --interleaved"));
    EXPECT_EQ(type("pelwave decode a.jph - --to raw").out, "adbecf");
    EXPECT_EQ(type("pelwave decode a.jph - --to raw --interleaved").out, "abcdef");
    EXPECT_TRUE(ends(1, "in RGB", "pelwave decode a.jph a.y4m"));
}

TEST_F(Sequences, TheRateTravelsWithTheFramesAndInfoTellsIt) {
    ASSERT_TRUE(works("pelwave encode clip.y4m %d.jhc --fps 23.976"));
    EXPECT_TRUE(ends(0, " F24000:1001 It ", "pelwave decode %d.jhc -"));
    EXPECT_TRUE(ends(0, " F25:2 It ", "pelwave decode 0.jhc - --fps 12.5"));
    EXPECT_TRUE(ends(2, "not '29,97'", "pelwave decode 0.jhc - --fps 29,97"));
    EXPECT_TRUE(ends(1, "no subsampled chroma", "pelwave decode 0.jhc a.png"));
    EXPECT_EQ(type("cat clip.y4m | pelwave info -").out,
              "picture      2x2, YCbCr 4:2:0, 8-bit unsigned\nchroma       420mpeg2\nrate         25:1\n"
              "interlacing  top field first\naspect       1:1\nframes       4\n");
}

TEST_F(Sequences, OnlyATerminalGetsAProgressBar) {
    NEEDS_PROGRAM("script");
    // Only two frames are read until the bar has been seen, or for ten seconds.
    ASSERT_TRUE(works("head -c 6000000 /dev/zero | pelwave encode - o/ --size 1000x300 --layout grey --bits 8"));
    put("slow",
        "pelwave decode o - | { head -c 700000 | wc -c; for i in $(seq 500); do grep -q left log && break; sleep 0.02; "
        "done; wc -c; }");
    EXPECT_TRUE(ends(0, "/20, ", "script -qfec 'bash slow' log </dev/null"));
    EXPECT_NE(get("log").find(" frames/s, 0:"), std::string::npos);
    EXPECT_EQ(type("pelwave decode o - | { sleep 0.3; wc -c; }").err.find('\r'), std::string::npos);
    EXPECT_TRUE(ends(2, "is a terminal", "script -qec 'pelwave decode o -' log </dev/null"));
}

TEST_F(Sequences, AllDevicesShareTheFrames) {
    if (device().info().platform != "Portable Computing Language")
        GTEST_SKIP() << "missing: PoCL, which can offer two devices";
    const std::string two = "export POCL_DEVICES='pthread pthread' && ";
    const Outcome outcome = type(two +
                                 "seq 10000 | head -c 40000 | tee a.raw | pelwave encode - o/ --device all --json "
                                 "--size 50x20 --layout grey --bits 8");
    EXPECT_NE(outcome.out.find("(device 0)\": "), std::string::npos) << outcome.out << outcome.err;
    EXPECT_NE(outcome.out.find("(device 1)\": "), std::string::npos) << outcome.out;
    EXPECT_TRUE(works(two + "PELWAVE_DEVICE=all pelwave decode o b.raw && cmp a.raw b.raw"));
}

}  // namespace
}  // namespace pelwave::test
