#include <pelwave/frame_file.hpp>

#include "decode/decoding.hpp"
#include "io/forms.hpp"

namespace pelwave::test {
namespace {

constexpr ColourDescription limited_709{ColourPrimaries::bt709, TransferCurve::bt709, MatrixCoefficients::bt709, false};

TEST(ColourNames, AreReadAsUsersTypeThem) {
    for (const char* name : {"rec709", "Rec.709", "BT.709", "bt709", "ITU-R BT.709", " REC_709 ", "709", "rec709-tv"})
        EXPECT_EQ(named_colour(name, true), limited_709) << name;
    EXPECT_TRUE(named_colour("rec709").full_range);
    EXPECT_TRUE(named_colour("rec709-full", true, false).full_range);
    EXPECT_FALSE(named_colour("rec709", false, false).full_range);
    EXPECT_EQ(named_colour("Rec. 2020 PQ"), named_colour("rec2100-pq"));
    EXPECT_EQ(named_colour("X'Y'Z'"), (ColourDescription{ColourPrimaries::xyz, TransferCurve::dci}));
    for (const char* name : {"", "rec", "rec2100", "rec709-srgb", "full", "rec7090", "adobe"})
        EXPECT_TRUE(fails(ErrorKind::argument, "the choices are srgb", [&] { named_colour(name); })) << name;
}

class ColourFiles : public InFolder {
protected:
    [[nodiscard]] std::vector<double> as_srgb(const std::string& name) const {
        const FileSource file(folder_ / name);
        return samples_of(download(Decoder(device(), {.colours = Colours::srgb}).decode(file)).view());
    }

    [[nodiscard]] testing::AssertionResult shows(const std::string& name, const ByteString& expected) const {
        const std::vector<double> made = as_srgb(name);
        const ByteString bytes(made.begin(), made.end());
        return agree(view(expected, {expected.size(), 1}, 1), view(bytes, {bytes.size(), 1}, 1), 1);
    }

    [[nodiscard]] std::optional<ColourDescription> colour_in(const std::string& name) const {
        return inspect(FileSource(folder_ / name)).metadata.colour;
    }

    /// Black, white, red and green in BT.709's video range.
    void put_bars(const std::string& tags) const {
        put("bars.y4m",
            "YUV4MPEG2 W4 H1 F24:1 Ip A1:1 C444" + tags + "\nFRAME\n\x10\xEB\x3F\xAD\x80\x80\x66\x2A\x80\x80\xF0\x1A");
    }

    const ByteString bars_{0, 0, 0, 255, 255, 255, 255, 0, 0, 0, 255, 0};
};

TEST_F(ColourFiles, VideoRangeIsTakenForBt709InEveryContainerAndComesBack) {
    put_bars(" XCOLORRANGE=LIMITED");
    for (const std::string name : {"a.jph", "a.jp2", "a.j2c"}) {
        ASSERT_TRUE(ends(0, "taken for BT.709, unless --input-colour", "pelwave encode bars.y4m " + name));
        EXPECT_EQ(colour_in(name), limited_709) << name;
        EXPECT_TRUE(shows(name, bars_)) << name;
        EXPECT_TRUE(works("pelwave decode " + name + " back.y4m && cmp bars.y4m back.y4m"));
    }
    // Method 5: primaries, transfer and matrix 1, and not full range.
    EXPECT_NE(get("a.jph").find(std::string("colr\5\0\0\0\1\0\1\0\1\0", 14)), std::string::npos);
}

TEST_F(ColourFiles, UntaggedVideoIsSyccUnlessAFlagSaysOtherwise) {
    put_bars("");
    for (const std::string name : {"a.jph", "a.j2c"}) {
        EXPECT_EQ(type("pelwave --quiet encode bars.y4m " + name).err, "");
        EXPECT_EQ(inspect(FileSource(folder_ / name)).metadata.colour_space, ColourSpace::sycc);
        EXPECT_EQ(as_srgb(name).at(3), 235);
        ASSERT_TRUE(works("pelwave encode bars.y4m " + name + " --input-color Rec.709"));
        EXPECT_TRUE(shows(name, bars_)) << name;
    }
    EXPECT_TRUE(ends(2, "there is no colour 'rec7'", "pelwave encode bars.y4m b.jph --input-colour rec7"));
    ASSERT_TRUE(works("pelwave encode bars.y4m hdr.jph --input-colour rec2100-pq"));
    EXPECT_TRUE(works("pelwave decode hdr.jph a.png --srgb"));
    ASSERT_TRUE(works("pelwave decode hdr.jph hdr.y4m && pelwave encode hdr.y4m again.jph"));
    EXPECT_EQ(colour_in("again.jph"), named_colour("rec2100-pq", true));
}

TEST_F(ColourFiles, EveryNamedColourSurvivesEveryFormatThatCanStateIt) {
    NEEDS_TIFF_AND_EXR();
    const HostImage picture = drawn({16, 16});
    for (const std::string& name : colour_names()) {
        const Metadata metadata{.colour_space = ColourSpace::rgb, .colour = named_colour(name)};
        const auto check = [&](const Metadata& read) {
            EXPECT_EQ(read.colour.value_or(named_colour("srgb")), metadata.colour) << name;
            EXPECT_TRUE(read.icc_profile.empty()) << name;
        };
        for (const PictureForm form : {PictureForm::png, PictureForm::tiff, PictureForm::jpeg})
            check(read_back(written(picture.view(), form, metadata)).metadata);
        for (const Container container : {Container::jph, Container::jp2, Container::bare}) {
            const BlockCoder coder = container == Container::jp2 ? BlockCoder::mq : BlockCoder::ht;
            const EncodeOptions options{.coder = coder, .container = container};
            check(inspect(MemorySource(Encoder(device(), options).encode(picture.view(), metadata).bytes())).metadata);
        }
        EXPECT_EQ(check_writable(picture.shape(), PictureForm::ppm, metadata).empty(),
                  name == "srgb" || name == "rec709")
            << name;
    }
}

TEST_F(ColourFiles, WidePrimariesBecomeSrgbAsOtherReadersSeeThem) {
    NEEDS_LITTLE_CMS();
    NEEDS(type("/usr/bin/python3 -c 'import PIL.ImageCms'").status == 0, "Pillow");
    // sRGB's red and a grey, in Display P3.
    put("a.ppm", "P6\n2 1\n255\n\xEA\x33\x23\x50\x50\x50");
    ASSERT_TRUE(works("pelwave encode a.ppm a.jp2 --input-colour display-p3 && pelwave decode a.jp2 a.tif"));
    EXPECT_TRUE(shows("a.jp2", {255, 0, 0, 80, 80, 80}));
    EXPECT_TRUE(
        ends(0, "(255, 0, 0) (80, 80, 80)",
             R"(/usr/bin/python3 -c 'import io; from PIL import Image, ImageCms as C; a = Image.open("a.tif"); )"
             R"(print(*C.profileToProfile(a, io.BytesIO(a.info["icc_profile"]), C.createProfile("sRGB")))"
             R"(.getdata())')"));
}

TEST_F(ColourFiles, CinemaConvertsAPictureThatStatesOtherColours) {
    NEEDS_TIFF_AND_EXR();
    Random random(1);
    const HostImage picture = make_picture({{64, 64}, Format::integer(12, false, 3)}, Content::smooth, random);
    const Metadata wide{.colour_space = ColourSpace::rgb, .colour = named_colour("display-p3")};
    write_file(folder_ / "a.tif", written(picture.view(), PictureForm::tiff, wide));
    ASSERT_TRUE(works("pelwave encode a.tif tagged.j2c --profile dci-2k"));
    ASSERT_TRUE(works("pelwave encode a.tif named.j2c --profile dci-2k --input-colour display-p3"));
    ASSERT_TRUE(works("pelwave encode a.tif a.j2c --profile dci-2k --input-colour xyz"));
    EXPECT_TRUE(inspect(FileSource(folder_ / "a.j2c")).warnings.empty());
    EXPECT_TRUE(works("cmp tagged.j2c named.j2c && ! cmp tagged.j2c a.j2c"));
}

TEST_F(ColourFiles, ADpxKeepsItsLogCurveAndItsTimeCode) {
    save(drawn({18, 8}).view(), folder_ / "a.ppm");
    ASSERT_TRUE(works("pelwave encode a.ppm a.jph && pelwave decode a.jph a.dpx --byte-order big"));
    ByteString file = read_file(folder_ / "a.dpx");
    constexpr std::size_t transfer = 801, row_padding = 812, time_code = 1920;
    // 18 pixels take 54 bytes of a row of 56.
    EXPECT_EQ(ByteString(&file.at(row_padding), &file.at(row_padding + 4)), (ByteString{0, 0, 0, 2}));
    file.at(transfer) = 3;
    std::ranges::copy(from_hex("01020304"), &file.at(time_code));
    write_file(folder_ / "log.dpx", file);
    EXPECT_TRUE(ends(0, "not carried over: the time code", "pelwave convert log.dpx log.ppm"));
    ASSERT_TRUE(works("pelwave encode log.dpx log.jph"));
    EXPECT_TRUE(ends(0, "JP2 has no name for these colours", "pelwave encode log.dpx log.jp2"));
    EXPECT_TRUE(ends(0, "needs a grade", "pelwave decode log.jph a.png --srgb"));
    ASSERT_TRUE(works("pelwave decode log.jph back.dpx"));
    EXPECT_TRUE(read_file(folder_ / "back.dpx") == file);
    EXPECT_TRUE(agree(load(folder_ / "a.ppm").view(), load(folder_ / "back.dpx").view()));
}

}  // namespace
}  // namespace pelwave::test
