#include <nlohmann/json.hpp>

#include "decoding.hpp"
#include "io/forms.hpp"

namespace pelwave::test {
namespace {

class DecodeCommand : public InFolder {
protected:
    void SetUp() override {
        NEEDS_PROGRAM("opj_compress");
        save(picture_.view(), folder_ / "in.ppm");
        // The form is told from the content.
        ASSERT_TRUE(works("opj_compress -i in.ppm -o a.jp2 -n 3 -b 16,16 -r 20,1 && mv a.jp2 a.j2k"));
    }

    HostImage picture_ = drawn({600, 400});
};

TEST_F(DecodeCommand, GivesTheWantedPart) {
    ASSERT_TRUE(works("pelwave decode a.j2k part.png --region 10,020,30,40 --components 2,1,0"));
    const HostImage expected = make_picture({{30, 40}, Format(SampleType::u8, 3)}, [&](auto x, auto y, int c) {
        return picture_.view().sample(10 + x, 20 + y, 2 - c);
    });
    EXPECT_TRUE(agree(expected.view(), load(folder_ / "part.png").view()));
    EXPECT_TRUE(ends(0, "identical",
                     "cp a.j2k b.jp2 && opj_decompress -i b.jp2 -o peer.ppm -r 2 -l 1 -d 100,50,300,250 && "
                     "pelwave decode a.j2k ours.ppm --reduce 2 --layers 1 --region 100,50,200,200 && pelwave compare "
                     "ours.ppm peer.ppm"));
    EXPECT_TRUE(ends(1, "2 times at most", "pelwave decode a.j2k b.png --reduce 3"));
    EXPECT_TRUE(ends(1, "--max-blocks", "pelwave decode a.j2k b.png --max-blocks 10"));
    EXPECT_TRUE(ends(1, "in colour", "pelwave decode a.j2k b.pgm --srgb"));
    for (const char* flags :
         {"--reduce -1", "--layers 0", "--region 1,2,3", "--components 0,0", "--srgb --as-coded", "--max-tiles -1"}) {
        EXPECT_TRUE(ends(2, "", std::string("pelwave decode a.j2k b.png ") + flags));
    }
}

TEST_F(DecodeCommand, WritesTheSameFilesInStripsAndLeavesNoneAfterAFailure) {
    NEEDS_TIFF_AND_EXR();
    for (const std::string form : {"ppm", "png", "tif", "y4m --components 0", "raw", "yuv --interleaved"}) {
        const std::string extension = form.substr(0, 3);
        EXPECT_TRUE(
            works(fmt::format("pelwave decode a.j2k whole.{0} && pelwave decode a.j2k --memory 900K strips.{0} && cmp "
                              "whole.{1} strips.{1}",
                              form, extension)));
    }
    EXPECT_TRUE(works("pelwave decode a.j2k - --to ppm --memory 900K | cmp - in.ppm"));
    EXPECT_TRUE(works("pelwave decode a.j2k w.pgx && pelwave decode a.j2k s.pgx --memory 900K && cmp w_2.pgx s_2.pgx"));
    put("out/b.ppm", "earlier");
    EXPECT_TRUE(ends(1, "out/b.ppm: cannot write", "ulimit -f 600; pelwave decode a.j2k out/b.ppm --memory 900K"));
    EXPECT_TRUE(ends(1, "a.j2k: the work needs", "pelwave decode a.j2k out/b.ppm --memory 9K"));
    EXPECT_EQ(listing("out"), "b.ppm");
    EXPECT_EQ(get("out/b.ppm"), "earlier");
}

TEST_F(DecodeCommand, TakesACutOffFileOnlyIfTold) {
    EXPECT_TRUE(ends(1, "--partial", "head -c 30000 a.j2k >cut.jp2; pelwave decode cut.jp2 b.png"));
    EXPECT_TRUE(ends(0, "warning: cut.jp2: the picture is incomplete", "pelwave decode cut.jp2 b.png --partial"));
    EXPECT_GT(psnr(picture_.view(), load(folder_ / "b.png").view()), 25);
}

TEST_F(DecodeCommand, AppliesProfilesAsLittleCmsDoesAndSaysWhatItDrops) {
    NEEDS_LITTLE_CMS();
    NEEDS_TIFF_AND_EXR();
    NEEDS_SHARED();
    put("finish.py", R"(import io, sys
from PIL import Image, ImageCms
stored = Image.open(sys.argv[1])
own = ImageCms.ImageCmsProfile(io.BytesIO(stored.info["icc_profile"]))
ImageCms.profileToProfile(stored, own, ImageCms.createProfile("sRGB"), outputMode="RGB", flags=0x100).save(sys.argv[2])
)");
    for (const char* name : {"conformance/jp2/file5.jp2", "conformance/jp2/file8.jp2"}) {
        const std::string file = shared("data") / name;
        ASSERT_TRUE(
            works(fmt::format("pelwave decode {0} stored.tif --reduce 1 && python3 finish.py stored.tif peer.ppm && "
                              "pelwave decode {0} ours.ppm --srgb --reduce 1",
                              file)));
        EXPECT_TRUE(agree(load(folder_ / "peer.ppm").view(), load(folder_ / "ours.ppm").view(), 1)) << name;
        EXPECT_TRUE(ends(0, "the ICC profile", "pelwave decode " + file + " b.raw --reduce 3"));
    }
    const std::string with_alpha = shared("data/formats/jpeg2000/openjpeg-lossless-bgra-u8.jp2");
    EXPECT_TRUE(ends(0, "no place for alpha", "pelwave decode " + with_alpha + " b.ppm --srgb"));
    EXPECT_TRUE(ends(1, "--srgb", "pelwave decode " + shared("data/conformance/jp2/file3.jp2").string() + " b.png"));
}

TEST_F(DecodeCommand, InfoShowsTheBoxesWithoutADevice) {
    NEEDS_SHARED();
    const auto info = [&](const char* name) {
        return nlohmann::json::parse(
            type("OCL_ICD_VENDORS=$PWD pelwave info --json " + (shared("data") / name).string()).out);
    };
    const auto paletted = info("conformance/jp2/file9.jp2");
    EXPECT_EQ(paletted["components"].size(), 1U);
    EXPECT_EQ(paletted["channels"].size(), 3U);
    EXPECT_EQ(paletted["palette_entries"], 256);
    const auto extended = info("conformance/jp2/file5.jp2");
    EXPECT_EQ(extended["brand"], "jpx ");
    EXPECT_EQ(extended["colour_space"], "ICC profile");
    EXPECT_NE(info("conformance/jp2/file1.jp2")["boxes"].dump().find("<?xml"), std::string::npos);
    EXPECT_GT(info("formats/jpeg2000/erdas-nullinput-uint8-rgb-null-2tileparts.jp2")["metadata"]["geotiff_bytes"], 0);
    const auto photograph = info("formats/jpeg2000/Reagan.jp2")["metadata"];
    EXPECT_GT(photograph["exif_bytes"], 0);
    EXPECT_NE(photograph["xmp"].dump().find("xmpmeta"), std::string::npos);
    EXPECT_EQ(info("formats/jpeg2000/jasper-rgba-u8-cbstyle-63-all.jp2")["block_style"].size(), 6U);
}

}  // namespace
}  // namespace pelwave::test
