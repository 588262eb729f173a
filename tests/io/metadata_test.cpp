#include "forms.hpp"

namespace pelwave::test {
namespace {

class PictureMetadata : public InFolder {
protected:
    void SetUp() override {
        NEEDS_TIFF_AND_EXR();
        NEEDS_SHARED();
        full_ = {.colour_space = ColourSpace::rgb,
                 .icc_profile = from_shared("formats/tiff/shapes_lzw.tif").metadata.icc_profile,
                 .alpha = Alpha::straight,
                 .resolution = Resolution{11811, 23622},
                 .xmp = "<x:xmpmeta>Zürich</x:xmpmeta>",
                 .exif = from_shared("formats/png/exif2c08.png").metadata.exif,
                 .geotiff = from_shared("formats/tiff/rgb-byte-tenth.tif").metadata.geotiff};
        ASSERT_EQ(full_.icc_profile.size(), 3144U);
        ASSERT_TRUE(!full_.exif.empty() && !full_.geotiff.empty());
    }

    static LoadedPicture from_shared(const std::string& name) {
        return read_picture(FileSource(shared("data/" + name)));
    }

    [[nodiscard]] Metadata metadata_in(const std::string& name) const {
        return read_picture(FileSource(folder_ / name)).metadata;
    }

    Random random_{1};
    HostImage rgba_ = noise_picture({{6, 4}, Format(SampleType::u8, 4)}, random_);
    Metadata full_;
};

TEST_F(PictureMetadata, PngCarriesAllButGeoTiffTags) {
    NEEDS_PROGRAM("ffmpeg");
    EXPECT_EQ(check_writable(rgba_.shape(), PictureForm::png, full_),
              std::vector<std::string>{"the PNG file does not carry the GeoTIFF tags"});
    write_file(folder_ / "a.png", written(rgba_.view(), PictureForm::png, full_));
    full_.geotiff.clear();
    EXPECT_TRUE(metadata_in("a.png") == full_);
    ASSERT_TRUE(works("ffmpeg -v error -i a.png b.png"));
    EXPECT_EQ(metadata_in("b.png").icc_profile, full_.icc_profile);
    EXPECT_TRUE(mention(check_writable({{1, 1}, Format()}, PictureForm::png, full_), "the ICC profile"));
}

TEST_F(PictureMetadata, ThatFollowsAPngsPixelsIsKnownBeforeThem) {
    ByteString file = written(rgba_.view(), PictureForm::png, {.xmp = full_.xmp, .exif = full_.exif});
    const auto pixels = file.begin() + place_of("IDAT", file) - 4;
    constexpr int header_bytes = 33, end_bytes = 12;
    std::rotate(file.begin() + header_bytes, pixels, file.end() - end_bytes);
    const MemorySource source(file);
    EXPECT_EQ(open_picture(source)->metadata().xmp, full_.xmp);
    EXPECT_EQ(open_picture(source)->metadata().exif, full_.exif);
    EXPECT_TRUE(same_bits(read_back(file).pixels, rgba_));
    file.at(place_of("xmpmeta", file)) ^= 1;
    EXPECT_TRUE(mention(read_back(file).warnings, "the XMP is damaged"));
}

TEST_F(PictureMetadata, TiffCarriesAll) {
    NEEDS_PROGRAM("tiffinfo");
    EXPECT_TRUE(check_writable(rgba_.shape(), PictureForm::tiff, full_).empty());
    write_file(folder_ / "a.tif", written(rgba_.view(), PictureForm::tiff, full_));
    for (const char* words :
         {"300, 600 pixels/inch", "1<unassoc-alpha>", "3144 bytes", "Zürich", "UTM Zone 18", "NoDataValue: 0"})
        EXPECT_TRUE(ends(0, words, "tiffinfo a.tif"));
    write_file(folder_ / "geojp2.tif", full_.geotiff);
    EXPECT_TRUE(ends(0, "Image Width: 1 Image Length: 1\n", "tiffinfo -D geojp2.tif"));
    const Metadata back = metadata_in("a.tif");
    EXPECT_TRUE(back.icc_profile == full_.icc_profile && back.xmp == full_.xmp && back.geotiff == full_.geotiff);
    full_.geotiff.resize(20);
    EXPECT_TRUE(mention(check_writable(rgba_.shape(), PictureForm::tiff, full_), "the GeoTIFF tags"));
}

TEST_F(PictureMetadata, ColoursAndAlphaComeBackOrAreNamed) {
    const HostImage integers = noise_picture({{2, 2}, Format(), 5}, random_);
    const HostImage floats = noise_picture({{2, 2}, r16f, 5}, random_);
    for (const ColourSpace space : {ColourSpace::grey, ColourSpace::rgb, ColourSpace::cmyk, ColourSpace::other}) {
        for (const auto& [form, alpha] : {std::pair{PictureForm::tiff, Alpha::premultiplied},
                                          {PictureForm::pam, Alpha::straight},
                                          {PictureForm::exr, Alpha::premultiplied}}) {
            if (form == PictureForm::exr && space == ColourSpace::cmyk) continue;
            const Metadata meaning{.colour_space = space, .alpha = alpha};
            const HostImage& picture = form == PictureForm::exr ? floats : integers;
            const LoadedPicture back = read_back(written(picture.view(), form, meaning));
            EXPECT_TRUE(back.metadata == meaning && same_bits(back.pixels, picture));
            EXPECT_TRUE(back.warnings.empty() && check_writable(picture.shape(), form, meaning).empty());
        }
    }
    const auto as_png = [&](const Metadata& metadata) {
        return check_writable(rgba_.shape(), PictureForm::png, metadata);
    };
    EXPECT_TRUE(fails(ErrorKind::unsupported, "no CMYK", [&] { as_png({.colour_space = ColourSpace::cmyk}); }));
    EXPECT_TRUE(mention(as_png({.colour_space = ColourSpace::rgb}), "not alpha"));
    EXPECT_TRUE(mention(as_png({.colour_space = ColourSpace::sycc}), "sYCC"));
    EXPECT_TRUE(mention(as_png({.alpha = Alpha::premultiplied}), "premultiplied"));
    EXPECT_TRUE(mention(check_writable(rgba_.shape(), PictureForm::pam, full_),
                        "the ICC profile, the resolution, XMP, Exif, the GeoTIFF tags"));
    const auto resolution = read_back(written(floats.view(), PictureForm::exr, full_)).metadata.resolution;
    EXPECT_NEAR(resolution.value_or(Resolution()).y, 23622, 0.01);
}

TEST_F(PictureMetadata, WhatAFileLosesIsNamed) {
    NEEDS_PROGRAM("ffmpeg");
    EXPECT_TRUE(mention(from_shared("formats/png/ctzn0g04.png").warnings, "the text (Title, Author"));
    EXPECT_TRUE(mention(from_shared("formats/tiff/shapes_lzw.tif").warnings, "IPTC"));
    EXPECT_TRUE(mention(from_shared("images/hdr/Rec709.exr").warnings, "owner"));
    ASSERT_TRUE(works("ffmpeg -v error -f lavfi -i testsrc=s=8x8 -frames 2 -f apng a.png"));
    EXPECT_TRUE(ends(0, "a.png: the PNG is animated", "pelwave convert a.png a.tif"));
}

TEST_F(PictureMetadata, ConvertKeepsWhatStaysTrue) {
    write_file(folder_ / "a.tif", written(rgba_.view(), PictureForm::tiff, full_));
    ASSERT_TRUE(works("pelwave convert a.tif same.TIFF && cmp a.tif same.TIFF"));
    ASSERT_TRUE(works("pelwave convert a.tif b.tif --crop 0,0,6,2 --resize 3x4 --filter area"));
    const Metadata resized = metadata_in("b.tif");
    EXPECT_TRUE(resized.icc_profile == full_.icc_profile && resized.xmp == full_.xmp && !resized.geotiff.empty());
    EXPECT_NEAR(resized.resolution.value_or(Resolution()).x * 0.0254, 150, 1e-9);
    EXPECT_NEAR(resized.resolution.value_or(Resolution()).y * 0.0254, 1200, 1e-9);
    const HostImage rgb = noise_picture({{3, 2}, Format(SampleType::u8, 3)}, random_);
    write_file(folder_ / "rgb.tif", written(rgb.view(), PictureForm::tiff, {.icc_profile = full_.icc_profile}));
    ASSERT_TRUE(ends(0, "ICC profile is dropped", "pelwave convert rgb.tif c.tif --format r16"));
    EXPECT_TRUE(metadata_in("c.tif").icc_profile.empty());

    const std::vector<std::uint8_t> cyan_beside_black{200, 0, 0, 0, 0, 0, 0, 200};
    write_file(folder_ / "inks.tif",
               written(view(cyan_beside_black, {2, 1}, 4), PictureForm::tiff, {.colour_space = ColourSpace::cmyk}));
    ASSERT_TRUE(works("pelwave convert inks.tif d.pam --resize 1x1 --filter area"));
    EXPECT_EQ(samples_of(load(folder_ / "d.pam").view()), (std::vector<double>{100, 0, 0, 100}));
    EXPECT_TRUE(ends(1, "only of grey or RGB", "pelwave convert inks.tif e.png --format rgb8"));
}

TEST_F(PictureMetadata, CompareTakesFloatsAndWideIntegers) {
    const auto compare = [&](const auto& a, const auto& b) {
        write_file(folder_ / "a.tif", written(view(a, {2, 1}), PictureForm::tiff));
        write_file(folder_ / "b.exr", written(view(b, {2, 1}), PictureForm::exr));
        return type("pelwave compare a.tif b.exr").out;
    };
    using Floats = std::vector<float>;
    const float nan = std::numeric_limits<float>::quiet_NaN();
    EXPECT_EQ(compare(Floats{nan, 2}, Floats{nan, 2}), "identical\n");
    EXPECT_EQ(compare(Floats{0, 2}, Floats{-0.F, 2}), "equal, but for the bits of zeros or NaNs\n");
    EXPECT_EQ(compare(Floats{0.25, 2}, Floats{0.5, 2}), "peak error 0.25, MSE 0.03125, PSNR 21.07 dB\n");
    EXPECT_TRUE(compare(Floats{nan, 2}, Floats{1, 2}).starts_with("peak error inf"));
    EXPECT_TRUE(compare(std::vector{0U, 0U}, std::vector{UINT32_MAX, 0U}).starts_with("peak error 4294967295, "));
}

}  // namespace
}  // namespace pelwave::test
