#include "encoding.hpp"

namespace pelwave::test {
namespace {

class EncodedFiles : public InFolder {
protected:
    void save_with(const HostView& picture, const std::string& name, const Metadata& metadata) const {
        write_file(folder_ / name, written(picture, picture_form(name), metadata));
    }
    [[nodiscard]] FileInfo info_of(const std::string& name) const { return inspect(FileSource(folder_ / name)); }

    Random random_{1};
};

TEST_F(EncodedFiles, DeepSamplesAndFloatsKeepEveryBit) {
    for (const Format& format : {Format(SampleType::u32, 3), Format(SampleType::f16, 3)}) {
        const Shape shape{{21, 13}, format};
        const HostImage noise = noise_picture(shape, random_);
        for (const HostImage& picture :
             {noise, format.is_float() ? noise : make_picture(shape, Content::checkers, random_)}) {
            for (const BlockCoder coder : {BlockCoder::ht, BlockCoder::mq}) {
                const ByteString bytes = encoded(picture.view(), {.coder = coder, .verify = true});
                EXPECT_TRUE(same_bits(picture, decoded_picture(bytes))) << to_string(shape);
                EXPECT_EQ(inspect(MemorySource(bytes)).capabilities & 0x8200, format.is_float() ? 0x8200 : 0);
            }
        }
    }
}

TEST_F(EncodedFiles, LossyFloatsAreRefusedAndPart1WarnsOfThem) {
    const HostImage picture = noise_picture({{21, 13}, Format(SampleType::f16, 3)}, random_);
    EXPECT_TRUE(fails(ErrorKind::unsupported, "only losslessly", [&] { encoded(picture.view(), {.quality = 90}); }));
    EXPECT_TRUE(mention(Encoder(device(), {.coder = BlockCoder::mq}).encode(picture.view()).report.warnings, "NLT"));
}

TEST_F(EncodedFiles, TinyPicturesTakeTheDefaultsOfPart1) {
    for (const Extent extent : {Extent{1, 1}, Extent{1, 300}}) {
        const HostImage picture = noise_picture({extent, rgb_bytes}, random_);
        const ByteString bytes = encoded(picture.view(), {.coder = BlockCoder::mq});
        EXPECT_EQ(inspect(MemorySource(bytes)).levels, 0);
        EXPECT_TRUE(same_bits(picture, decoded_picture(bytes)));
    }
}

TEST_F(EncodedFiles, MetadataGoesIntoTheBoxesOrIsNamed) {
    NEEDS_SHARED();
    NEEDS_TIFF_AND_EXR();
    const auto of_shared = [](const std::string& name) {
        return read_picture(FileSource(shared("data/formats/" + name))).metadata;
    };
    const Metadata metadata{.colour_space = ColourSpace::rgb,
                            .icc_profile = of_shared("tiff/shapes_lzw.tif").icc_profile,
                            .resolution = Resolution{300 / 0.0254, 600 / 0.0254},
                            .xmp = "<x:xmpmeta>Zürich</x:xmpmeta>",
                            .exif = of_shared("png/exif2c08.png").exif};
    const HostImage picture = grainy_picture({{120, 80}, rgb_bytes});
    save_with(picture.view(), "in.tif", metadata);
    for (const char* flags : {"", "--bpp 4,8,lossless --plt"}) {
        ASSERT_TRUE(works(fmt::format("pelwave encode in.tif a.jp2 {} && pelwave decode a.jp2 back.tif", flags)));
        const LoadedPicture back = read_picture(FileSource(folder_ / "back.tif"));
        EXPECT_TRUE(same_bits(picture, back.pixels));
        EXPECT_EQ(back.metadata.icc_profile, metadata.icc_profile);
        EXPECT_EQ(back.metadata.xmp, metadata.xmp);
        EXPECT_NEAR(back.metadata.resolution.value_or(Resolution()).x * 0.0254, 300, 1e-3);
        EXPECT_NEAR(back.metadata.resolution.value_or(Resolution()).y * 0.0254, 600, 1e-3);
    }
    save_with(picture.view(), "in.png", metadata);
    ASSERT_TRUE(works("pelwave encode in.png a.jph"));
    EXPECT_EQ(info_of("a.jph").metadata.exif, metadata.exif);
    EXPECT_TRUE(ends(0, "a.j2k: a bare codestream drops the ICC profile, the resolution, XMP, Exif",
                     "pelwave encode in.png a.j2k"));
}

TEST_F(EncodedFiles, WhatTheReaderDropsIsNamedInStripsToo) {
    NEEDS_SHARED();
    for (const char* budget : {"1G", "3M"}) {
        const std::string input = shared("data/images/kodak/kodim03.png");
        EXPECT_TRUE(
            ends(0, "not carried over: the text", fmt::format("pelwave encode {} a.jph --memory {}", input, budget)));
    }
}

TEST_F(EncodedFiles, OnlyRgbGoesThroughTheColourTransform) {
    NEEDS_TIFF_AND_EXR();
    const HostImage picture = noise_picture({{9, 7}, Format(SampleType::u8, 4)}, random_);
    for (const ColourSpace space : {ColourSpace::rgb, ColourSpace::cmyk, ColourSpace::grey}) {
        save_with(picture.view(), "in.tif", {.colour_space = space});
        ASSERT_TRUE(works("pelwave encode in.tif a.jp2 --levels 1"));
        EXPECT_EQ(info_of("a.jp2").colour_transform, space == ColourSpace::rgb);
        EXPECT_EQ(info_of("a.jp2").metadata.colour_space, space);
        EXPECT_EQ(info_of("a.jp2").metadata.alpha, Alpha::none);
    }
}

TEST_F(EncodedFiles, EachPageOfATiffIsAFrame) {
    NEEDS_TIFF_AND_EXR();
    NEEDS_PROGRAM("tiffcp");
    for (const char* name : {"0.tif", "1.tif"})
        save(noise_picture({{9, 7}, rgb_bytes}, random_).view(), folder_ / name);
    EXPECT_TRUE(ends(2, "a_%05d.jp2", "tiffcp 0.tif 1.tif both.tif && pelwave encode both.tif a.jp2"));
    EXPECT_TRUE(ends(0, "identical", "pelwave encode both.tif a%d.jp2 && pelwave compare 1.tif a1.jp2"));
}

TEST_F(EncodedFiles, TheFlagsOfPart1ReachTheFile) {
    save(grainy_picture({{120, 80}, rgb_bytes}).view(), folder_ / "in.ppm");
    ASSERT_TRUE(ends(0, "\"psnr\": ",
                     "pelwave encode in.ppm out --to j2c --bytes 4K --layers 3 --style Bypass,causal --sop --eph "
                     "--tile-parts resolution --verify --json"));
    const FileInfo info = info_of("out/in.j2c");
    EXPECT_TRUE(info.coder == BlockCoder::mq && info.sop && info.eph);
    EXPECT_EQ(info.block_style, 0x09);
    EXPECT_EQ(info.layers, 3);
    EXPECT_EQ(info.tile_parts, 6U);
    EXPECT_TRUE(fills(4096, info.bytes));
    EXPECT_TRUE(ends(1, "in.ppm: 60 bytes are too few", "pelwave encode in.ppm a.jp2 --bytes 60"));
    EXPECT_TRUE(ends(2, "cannot be negative", "pelwave encode in.ppm a.jp2 --bytes -5"));
    EXPECT_TRUE(ends(2, "not 'lossless'", "pelwave encode in.ppm a.jp2 --bpp lossless,1"));
    EXPECT_TRUE(ends(2, "one layer", "pelwave encode in.ppm a.jph --bpp 1,2"));
}

}  // namespace
}  // namespace pelwave::test
