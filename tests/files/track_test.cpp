#include <pelwave/decoder.hpp>
#include <pelwave/encoder.hpp>
#include <pelwave/mxf.hpp>

#include "io/buffered_output.hpp"
#include "support/command.hpp"
#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

const ByteString picture_key = from_hex("060e2b34010201010d01030115010801");
constexpr std::size_t packet_start_bytes = 20;

/// Each row holds its number, from `first` on in steps of `step`.
HostImage numbered_rows(std::size_t rows, int first, int step) {
    return make_picture({{16, rows}},
                        [=](std::size_t, std::size_t y, int) { return first + step * static_cast<int>(y); });
}

ByteString coded_rows(int first, int step = 1) {
    const Codestream coded = Encoder(device(), {.levels = 1}).encode(numbered_rows(4, first, step).view());
    return {coded.data(), coded.data() + coded.size()};
}

class Tracks : public InFolder {
protected:
    ByteString wrapped(const std::vector<ByteString>& frames, const VideoTags& tags = {.rate = {50, 1}}) const {
        FileSink sink(folder_ / "a.mxf");
        MxfWriter writer(sink, tags);
        for (const ByteString& frame : frames) writer.add(frame);
        writer.finish();
        sink.commit();
        return read_file(folder_ / "a.mxf");
    }

    static ByteString::iterator find_in(ByteString& file, const ByteString& bytes) {
        return std::ranges::search(file, bytes).begin();
    }

    static void replace(ByteString& file, const std::string& old_hex, const std::string& new_hex) {
        const auto place = find_in(file, from_hex(old_hex));
        ASSERT_NE(place, file.end());
        std::ranges::copy(from_hex(new_hex), place);
    }

    static MxfTrack open(const ByteString& file) { return MxfTrack(std::make_shared<MemorySource>(file)); }

    static HostImage decoded(const Reader& frame) {
        const DecodeResult result = Decoder(device()).run({frame, Selection(), NewHostImage()});
        result.throw_if_failed();
        return result.host_image.value();
    }

    void expect_woven(ByteString file, Ratio rate) const {
        replace(file, "320c000100", "320c000101");
        const MxfTrack track = open(file);
        ASSERT_TRUE(track.header().has_fields);
        EXPECT_EQ(track.header().frames, 2U);
        EXPECT_FALSE(track.header().break_off);
        EXPECT_EQ(track.header().tags.rate.value(), rate.value());
        EXPECT_EQ(track.header().tags.interlacing, Interlacing::top_first);
        EXPECT_TRUE(agree(numbered_rows(8, 100, 1).view(), decoded(track.frame(1, device())).view()));
        EXPECT_TRUE(fails(ErrorKind::argument, "needs a device", [&] { (void)track.frame(0); }));

        write_file(folder_ / "fields.mxf", file);
        EXPECT_TRUE(works("pelwave decode fields.mxf b.pgm --frame-range 1"));
        EXPECT_TRUE(agree(numbered_rows(8, 100, 1).view(), load(folder_ / "b.pgm").view()));
        EXPECT_TRUE(works("pelwave transcode fields.mxf woven.mxf && pelwave decode woven.mxf c.y4m"));
        EXPECT_TRUE(ends(0, "W16 H8 F25:1 It", "head -1 c.y4m"));
    }
};

ByteString joined_bytes(std::initializer_list<ByteString> parts) {
    ByteString all;
    for (const ByteString& part : parts) all.insert(all.end(), part.begin(), part.end());
    return all;
}

TEST_F(Tracks, FieldsThatAreEditUnitsAreWoven) {
    expect_woven(wrapped({coded_rows(0, 2), coded_rows(1, 2), coded_rows(100, 2), coded_rows(101, 2)}), {25, 1});
}

TEST_F(Tracks, FieldsThatShareAPacketAreWoven) {
    const auto frame = [](int first) { return joined_bytes({coded_rows(first, 2), {0, 0}, coded_rows(first + 1, 2)}); };
    expect_woven(wrapped({frame(0), frame(100)}, {.rate = {25, 1}}), {25, 1});
}

TEST_F(Tracks, FieldsThatShareAnEditUnitAreWoven) {
    // The second packet is written as a part of the first, whose length is then cut.
    const auto length_of = [](const ByteString& field) {
        return ByteString{0x83, 0, 0, static_cast<std::uint8_t>(field.size())};
    };
    const std::array fields{coded_rows(0, 2), coded_rows(1, 2), coded_rows(100, 2), coded_rows(101, 2)};
    ByteString file = wrapped({joined_bytes({fields[0], picture_key, length_of(fields[1]), fields[1]}),
                               joined_bytes({fields[2], picture_key, length_of(fields[3]), fields[3]})},
                              {.rate = {25, 1}});
    for (const ByteString& first : {fields[0], fields[2]})
        std::ranges::copy(length_of(first), find_in(file, first) - 4);
    expect_woven(file, {25, 1});
    // Without its index.
    file.resize(file.size() - 4);
    expect_woven(file, {25, 1});
}

TEST_F(Tracks, ALowerFieldThatComesFirstTakesTheOddRows) {
    ByteString file = wrapped({coded_rows(1, 2), coded_rows(0, 2)});
    replace(file, "320c000100", "320c000101");
    replace(file, "320d001000000002000000040000000100000000", "320d00100000000200000004000000150000011b");
    EXPECT_EQ(open(file).header().tags.interlacing, Interlacing::bottom_first);
    EXPECT_TRUE(agree(numbered_rows(8, 0, 1).view(), decoded(open(file).frame(0, device())).view()));
}

TEST_F(Tracks, EveryCutGivesTheWholeFrames) {
    const std::vector frames{coded_rows(0), coded_rows(10), coded_rows(20)};
    ByteString file = wrapped(frames);
    std::vector<std::size_t> frame_ends;
    frame_ends.reserve(frames.size());
    for (const ByteString& frame : frames) frame_ends.push_back(find_in(file, frame) - file.begin() + frame.size());
    for (std::size_t size = 16; size < file.size(); size += size + 200 < frame_ends[0] ? 97 : 5) {
        const ByteString cut(file.data(), file.data() + size);
        const auto whole = static_cast<std::size_t>(std::ranges::upper_bound(frame_ends, size) - frame_ends.begin());
        if (whole == 0) {
            ASSERT_TRUE(fails(ErrorKind::cut_short, "cut short", [&] { open(cut); })) << size;
            continue;
        }
        const TrackHeader header = open(cut).header();
        ASSERT_EQ(header.frames, whole) << size;
        ASSERT_TRUE(whole == frames.size() || header.break_off) << size;
    }

    file.resize(frame_ends[2] - 1);
    write_file(folder_ / "cut.mxf", file);
    EXPECT_TRUE(ends(1, "its whole frames are 2 of 3", "pelwave decode cut.mxf out/f%d.pgm"));
    EXPECT_EQ(listing("out"), "f0.pgm f1.pgm");
    EXPECT_TRUE(ends(0, "warning: cut.mxf: cut short", "pelwave decode cut.mxf b.y4m --partial"));
    EXPECT_TRUE(works("pelwave decode cut.mxf c.y4m --frame-range 0-1 && cmp b.y4m c.y4m"));
}

TEST_F(Tracks, TheIndexLeadsPastADamagedFrame) {
    ByteString file = wrapped({coded_rows(0), coded_rows(10), coded_rows(20), coded_rows(30)});
    std::fill_n(find_in(file, coded_rows(10)) - packet_start_bytes, packet_start_bytes, 0);
    const MxfTrack track = open(file);
    EXPECT_TRUE(fails(ErrorKind::corrupt, "no packet starts", [&] { (void)track.frame(1); }));
    EXPECT_TRUE(agree(numbered_rows(4, 20, 1).view(), decoded(track.frame(2)).view()));
    EXPECT_TRUE(fails(ErrorKind::argument, "no frame 4", [&] { (void)track.frame(4); }));
}

TEST_F(Tracks, EncryptionAndClipWrappingAreRefusedByName) {
    const ByteString file = wrapped({coded_rows(0)});
    ByteString changed = file;
    replace(changed, "0d010301020c0600", "0d010301020b0100");
    EXPECT_TRUE(fails(ErrorKind::unsupported, "encrypted", [&] { open(changed); }));
    changed = file;
    replace(changed, "30040010060e2b340401010d0d010301020c06", "30040010060e2b340401010d0d010301020c02");
    EXPECT_TRUE(fails(ErrorKind::unsupported, "clip-wrapped", [&] { open(changed); }));
}

TEST_F(Tracks, AWriterRefusesOtherSizesAndBoxesAndWarnsOfOtherHeaders) {
    detail::VectorSink sink;
    MxfWriter writer(sink);
    EXPECT_TRUE(fails(ErrorKind::argument, "at least one frame", [&] { writer.finish(); }));
    const auto add = [&](const EncodeOptions& options, std::size_t rows) {
        return writer.add(Encoder(device(), options).encode(numbered_rows(rows, 0, 1).view()).bytes());
    };
    EXPECT_TRUE(fails(ErrorKind::argument, "without boxes", [&] { add({.container = Container::jph}, 4); }));
    EXPECT_EQ(add({.coder = BlockCoder::mq}, 4).size(), 2U) << "no rate, and no colours";
    EXPECT_TRUE(add({.coder = BlockCoder::mq}, 4).empty());
    EXPECT_TRUE(add({.coder = BlockCoder::mq, .levels = 1}, 4).at(0).starts_with("asdcplib refuses"));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "another size", [&] { add({.coder = BlockCoder::mq}, 8); }));
}

TEST_F(Tracks, AFailedWriteLeavesTheEarlierTrack) {
    const ByteString earlier = wrapped({coded_rows(0)});
    put("clip.y4m", "YUV4MPEG2 W2 H2 F25:1 Cmono\nFRAME\naaaaFRAME\nbbbb");
    EXPECT_TRUE(
        ends(1, "a.mxf: cannot write", "trap '' XFSZ; ulimit -f 16; pelwave encode clip.y4m a.mxf --device host"));
    EXPECT_EQ(read_file(folder_ / "a.mxf"), earlier);
    EXPECT_EQ(listing("."), "a.mxf clip.y4m");
}

TEST_F(Tracks, ARangeTakesFramesOfAnyInput) {
    put("clip.y4m", "YUV4MPEG2 W2 H2 F25:1 Cmono\nFRAME\naaaaFRAME\nbbbbFRAME\nccccFRAME\ndddd");
    EXPECT_TRUE(works("cat clip.y4m | pelwave encode - a/f%d.jph --frame-range 1-"));
    EXPECT_EQ(listing("a"), "f1.jph f2.jph f3.jph");
    EXPECT_TRUE(works("pelwave decode a/f%d.jph b/f%d.pgm --frame-range 2-9 --start-number 7"));
    EXPECT_EQ(listing("b"), "f7.pgm f8.pgm");
    EXPECT_TRUE(works("pelwave decode a one.pgm --frame-range 1 && cmp one.pgm b/f7.pgm"));
    EXPECT_TRUE(get("one.pgm").ends_with("cccc"));
    EXPECT_TRUE(ends(1, "there is no frame 4: it has 4", "pelwave encode clip.y4m c.jph --frame-range 4"));
    EXPECT_TRUE(ends(2, "their numbers are 1 to 3", "pelwave decode a/f%d.jph c.y4m --frame-range 4-"));
    for (const std::string range : {"3-1", "-3", "1-2-3", "a"})
        EXPECT_TRUE(ends(2, "range", "pelwave encode clip.y4m c/ --frame-range=" + range));
}

TEST_F(Tracks, WarningsNameTheCheckers) {
    put("clip.y4m", "YUV4MPEG2 W2 H2 F30000:1001 C444 XCOLORRANGE=LIMITED\nFRAME\naaaabbbbcccc");
    const std::string encode = "pelwave encode clip.y4m a.mxf --input-colour rec709 ";
    EXPECT_TRUE(ends(0, "29.97 frames a second play at 30", encode + "--profile dci-2k --fit none"));
    EXPECT_TRUE(ends(0, "libdcp refuses 2x2, which is neither flat nor scope", "pelwave info a.mxf"));
    EXPECT_TRUE(ends(0, "libdcp refuses 30 frames a second in 2K", "pelwave info a.mxf --json"));
    EXPECT_TRUE(ends(0, "libdcp refuses PLT", encode + "--profile dci-2k --fit none --plt"));
    EXPECT_TRUE(ends(0, "Photon refuses 12 frames a second", encode + "--profile imf-2k --fps 12"));
    EXPECT_TRUE(ends(0, "Photon refuses lossy coding at sublevel 0", encode + "--profile imf-2k --quality 90"));
    EXPECT_TRUE(ends(0, "imf-2k, met", encode + "--profile imf-2k && pelwave info a.mxf"));
}

}  // namespace
}  // namespace pelwave::test
