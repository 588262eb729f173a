#include "decode/decoding.hpp"
#include "forms.hpp"

namespace pelwave::test {
namespace {

class JpegFiles : public InFolder {
protected:
    void SetUp() override {
        NEEDS_PROGRAM("cjpeg");
        save(picture_.view(), folder_ / "a.ppm");
    }

    [[nodiscard]] ByteString from_cjpeg(const std::string& flags) const {
        return bytes_of(type("cjpeg " + flags + " a.ppm").out);
    }

    HostImage picture_ = drawn({75, 53});
};

TEST_F(JpegFiles, AreReadAsDjpegReadsThem) {
    for (const char* flags : {"", "-grayscale", "-rgb", "-progressive", "-arithmetic", "-sample 2x1 -restart 1"}) {
        const ByteString file = from_cjpeg(flags);
        write_file(folder_ / "a.jpg", file);
        ASSERT_TRUE(works("djpeg a.jpg >b.pnm"));
        const LoadedPicture read = read_back(file);
        EXPECT_TRUE(agree(load(folder_ / "b.pnm").view(), read.pixels.view())) << flags;
        EXPECT_TRUE(read.warnings.empty()) << flags;
    }
}

TEST_F(JpegFiles, AreWrittenAsCjpegWritesThem) {
    ASSERT_TRUE(works("pelwave encode a.ppm a.jph"));
    EXPECT_TRUE(
        works("pelwave decode a.jph b.JPG && cjpeg -quality 90 -sample 1x1 a.ppm | djpeg | cmp - <(djpeg b.JPG)"));
    EXPECT_TRUE(
        works("pelwave convert a.ppm b.jpeg --jpeg-quality 60 && "
              "cjpeg -quality 60 a.ppm | djpeg | cmp - <(djpeg b.jpeg)"));
    EXPECT_TRUE(ends(2, "--jpeg-quality", "pelwave decode a.jph c.jpg --jpeg-quality 101"));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "no alpha", [] { written(drawn({8, 8}, 4).view(), PictureForm::jpeg); }));
}

TEST_F(JpegFiles, CarryTheirMetadataThroughJpeg2000) {
    ByteString profile = icc_profile_for({ColourPrimaries::p3_d65, TransferCurve::srgb});
    // Another maker's profile, of more than one segment.
    profile.resize(70'000);
    std::ranges::copy(from_hex("00011170"), profile.begin());
    constexpr std::size_t creator = 80;
    profile[creator] = 'x';
    const Metadata metadata{.colour_space = ColourSpace::rgb,
                            .icc_profile = profile,
                            .resolution = Resolution{11800, 11800},
                            .xmp = "<x:xmpmeta>Zürich</x:xmpmeta>",
                            .exif = from_hex("49492a0008000000000000000000")};
    write_file(folder_ / "a.jpg", written(picture_.view(), PictureForm::jpeg, metadata));
    const Outcome outcome = type("pelwave --quiet encode a.jpg a.jph && pelwave --quiet decode a.jph b.jpg");
    EXPECT_EQ(outcome.err, "");
    EXPECT_TRUE(read_back(read_file(folder_ / "b.jpg")).metadata == metadata);
    ASSERT_TRUE(works("djpeg -icc b.icc b.jpg >b.ppm && wrjpgcom -comment words b.jpg >c.jpg"));
    EXPECT_EQ(read_file(folder_ / "b.icc"), profile);
    EXPECT_TRUE(mention(read_back(read_file(folder_ / "c.jpg")).warnings, "the comment"));
}

TEST_F(JpegFiles, ThatLackSamplesAreErrorsUnlessPartial) {
    for (const char* flags : {"", "-progressive", "-arithmetic"}) {
        const ByteString whole = from_cjpeg(flags);
        ByteString file(whole.begin(), whole.end() - 60);
        EXPECT_TRUE(fails(ErrorKind::cut_short, "ends early", [&] { read_back(file); })) << flags;
        EXPECT_TRUE(mention(read_picture(MemorySource(file), 0, {.partial = true}).warnings, "made up")) << flags;
        file.resize(whole.size());
        EXPECT_TRUE(fails(ErrorKind::cut_short, "ends early", [&] { read_back(file); })) << flags;
    }
    const ByteString whole = from_cjpeg("");
    const LoadedPicture unended = read_back(ByteSpan(whole).first(whole.size() - 2));
    EXPECT_TRUE(same_bits(unended.pixels, read_back(whole).pixels));
    EXPECT_TRUE(mention(unended.warnings, "lacks its end marker"));
}

TEST_F(JpegFiles, OfOtherProcessesAreNamed) {
    ByteString file = from_cjpeg("");
    const std::size_t frame = place_of("\xFF\xC0", file);
    file.at(frame + 4) = 12;
    EXPECT_TRUE(fails(ErrorKind::unsupported, "JPEG of 12 bits", [&] { read_back(file); }));
    file.at(frame + 1) = 0xC3;
    EXPECT_TRUE(fails(ErrorKind::unsupported, "lossless JPEG", [&] { read_back(file); }));
}

TEST_F(JpegFiles, InAPipeAreFrames) {
    ASSERT_TRUE(works("cjpeg a.ppm >a.jpg && cat a.jpg a.jpg a.jpg | pelwave encode - out/%d.jph"));
    EXPECT_EQ(listing("out"), "0.jph 1.jph 2.jph");
}

}  // namespace
}  // namespace pelwave::test
