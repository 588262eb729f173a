#include <map>

#include <nlohmann/json.hpp>

#include "decode/decoding.hpp"
#include "forms.hpp"

namespace pelwave::test {
namespace {

class UnusualFiles : public InFolder {
protected:
    void SetUp() override {
        NEEDS_TIFF_AND_EXR();
        NEEDS_PROGRAM("tiffcp");
        save(picture_.view(), folder_ / "a.tif");
    }

    [[nodiscard]] LoadedPicture read(const std::string& name, std::size_t page = 0, bool partial = false) const {
        return read_picture(FileSource(folder_ / name), page, {.partial = partial});
    }

    /// A little-endian TIFF whose samples follow its only directory. Each tag has one LONG, or the description.
    static ByteString tiff_of(std::map<int, std::uint32_t> tags, const std::string& description, ByteSpan samples) {
        ByteString file = from_hex("49492a0008000000");
        const auto add = [&](std::size_t number, int bytes) {
            for (int i = 0; i < bytes; ++i) file.push_back(static_cast<std::uint8_t>(number >> 8 * i));
        };
        constexpr int description_tag = 270, strip_offsets_tag = 273;
        const std::uint32_t text = 8 + 2 + 12 * (tags.size() + 2) + 4;
        tags[description_tag] = text;
        tags[strip_offsets_tag] = text + description.size() + 1;
        add(tags.size(), 2);
        for (const auto& [tag, value] : tags) {
            add(tag, 2);
            add(tag == description_tag ? 2 : 4, 2);
            add(tag == description_tag ? description.size() + 1 : 1, 4);
            add(value, 4);
        }
        add(0, 4);
        file.insert(file.end(), description.c_str(), description.c_str() + description.size() + 1);
        file.insert(file.end(), samples.begin(), samples.end());
        return file;
    }

    /// Grey, 2x1 and of 8 bits.
    const std::map<int, std::uint32_t> two_pixels_{{256, 2}, {257, 1}, {258, 8}, {262, 1}, {279, 2}};
    HostImage picture_ = drawn({64, 48});
};

TEST_F(UnusualFiles, AnImageJStackGivesEverySlice) {
    ByteString file = tiff_of(two_pixels_, "ImageJ=1.54f\nimages=3\nslices=3\n", ByteString{1, 2, 3, 4, 5, 6});
    write_file(folder_ / "stack.tif", file);
    EXPECT_EQ(type("pelwave --quiet encode stack.tif out/%d.jph && pelwave --quiet decode out/%d.jph all.raw").err, "");
    EXPECT_EQ(get("all.raw"), "\1\2\3\4\5\6");
    file.pop_back();
    EXPECT_EQ(samples_of(read_back(file, 1).pixels.view()), (std::vector<double>{3, 4}));
    EXPECT_TRUE(fails(ErrorKind::cut_short, "only 2 of its stack's 3 slices", [&] { read_back(file, 2); }));
}

TEST_F(UnusualFiles, ATagThatNobodyKnowsIsNamed) {
    auto tags = two_pixels_;
    tags[54321] = 7;
    const std::vector<std::string> warnings = read_back(tiff_of(tags, "some words", ByteString(2))).warnings;
    EXPECT_TRUE(mention(warnings, "Tag 54321"));
}

TEST_F(UnusualFiles, NoFlippedBitInDeflateDataPassesUnnoticed) {
    Random random(2);
    for (const std::string layout : {"-c zip -r 48", "-c zip:2 -r 5", "-c zip -t -w 32 -l 16"}) {
        ASSERT_TRUE(works("tiffcp " + layout + " a.tif b.tif"));
        const ByteString whole = read_file(folder_ / "b.tif");
        const int directory = whole.at(4) | whole.at(5) << 8;
        int refused = 0;
        for (int round = 0; round < 100; ++round) {
            ByteString file = whole;
            file.at(random.size(8, directory - 2)) ^= 1 << random.small(0, 7);
            if (fails(ErrorKind::corrupt, "", [&] { read_back(file); })) {
                ++refused;
            } else {
                EXPECT_TRUE(same_bits(picture_, read_back(file).pixels)) << layout;
            }
        }
        EXPECT_GT(refused, 90) << layout;
    }
}

TEST_F(UnusualFiles, EachDamagedFileOfAFolderIsNamed) {
    ASSERT_TRUE(works("tiffcp -c jpeg -r 48 a.tif b.tif && mkdir in"));
    ByteString file = read_file(folder_ / "b.tif");
    const int directory = file.at(4) | file.at(5) << 8;
    std::fill(&file.at(directory / 2), &file.at(directory), 0);
    for (int n = 0; n < 6; ++n) write_file(folder_ / fmt::format("in/{}.tif", n), file);
    const Outcome refused = type("pelwave encode in out/ --json");
    EXPECT_EQ(refused.status, 1);
    EXPECT_EQ(nlohmann::json::parse(refused.out)["errors"].size(), 6U);
    const Outcome partial = type("pelwave encode in out/ --json --partial");
    EXPECT_EQ(partial.status, 0);
    for (int n = 0; n < 6; ++n) {
        const std::string name = fmt::format("in/{}.tif", n);
        EXPECT_NE(refused.err.find(name), std::string::npos) << refused.err;
        EXPECT_NE(partial.err.find(name), std::string::npos) << partial.err;
        EXPECT_NE(nlohmann::json::parse(partial.out)["warnings"].dump().find(name), std::string::npos) << partial.out;
    }
}

TEST_F(UnusualFiles, TruncatedOnesGiveTheirFirstRowsIfPartial) {
    ASSERT_TRUE(works("pelwave encode a.tif a.jph"));
    const std::vector<double> expected = samples_of(picture_.view());
    for (const std::string name : {"b.png", "b.ppm", "b.tif", "b.dpx"}) {
        ASSERT_TRUE(works(fmt::format("pelwave decode a.jph {0} && truncate -s -600 {0}", name)));
        EXPECT_TRUE(ends(1, "--partial decodes what there is", "pelwave encode " + name + " b.jph"));
        EXPECT_TRUE(ends(0, "made up", "pelwave encode " + name + " b.jph --partial"));
        const std::vector<double> samples = samples_of(read(name, 0, true).pixels.view());
        EXPECT_TRUE(std::equal(expected.begin(), expected.begin() + 64 * 3 * 8, samples.begin())) << name;
    }
}

TEST_F(UnusualFiles, ThoseOfGdalAreReadOrGetAWayOut) {
    NEEDS_PROGRAM("gdal_create");
    ASSERT_TRUE(works("gdal_create -outsize 40 20 -a_nodata 7 -co SPARSE_OK=YES -co TILED=YES sparse.tif"));
    EXPECT_EQ(samples_of(read("sparse.tif").pixels.view()), std::vector<double>(800, 7));
    EXPECT_TRUE(mention(read("sparse.tif").warnings, "sparse"));
    ASSERT_TRUE(works("gdal_translate -ot Float64 a.tif double.tif"));
    EXPECT_TRUE(fails(ErrorKind::unsupported, "gdal_translate -ot Float32", [&] { std::ignore = read("double.tif"); }));
}

TEST_F(UnusualFiles, TheSharedOnesAreReadOrNamed) {
    NEEDS_SHARED();
    const auto shared_picture = [](const std::string& name) {
        return read_picture(FileSource(shared("faults/pictures/" + name)));
    };
    EXPECT_EQ(shared_picture("palette-4-bit-alpha.tif").metadata.alpha, Alpha::straight);
    EXPECT_EQ(shared_picture("photo.jpg").metadata.colour_space, ColourSpace::rgb);
    for (const auto& [name, words] : {std::pair("jpeg-12-bit.tif", "precision 12"), std::pair("htj2k.exr", "HTJ2K"),
                                      std::pair("jpeg2000-tiles.tif", "JPEG 2000"), std::pair("ycc422.dcm", "DICOM")}) {
        EXPECT_TRUE(fails(ErrorKind::unsupported, words, [&, file = name] { shared_picture(file); }));
    }
}

TEST_F(UnusualFiles, ForeignFormatsAreNamed) {
    NEEDS_PROGRAM("ffmpeg");
    for (const auto& [name, format] :
         {std::pair("a.bmp", "BMP"), std::pair("a.webp", "WebP"), std::pair("a.gif", "GIF")}) {
        ASSERT_TRUE(works(fmt::format("ffmpeg -v error -i a.tif {}", name)));
        EXPECT_TRUE(ends(1, fmt::format("it is {}", format), fmt::format("pelwave encode {} a.jph", name)));
    }
}

TEST_F(UnusualFiles, OddDepthsAreUnpackedOnRequest) {
    Random random(3);
    const HostImage deep = noise_picture({{9, 7}, Format::integer(15)}, random);
    write_file(folder_ / "a.jhc", our_stream(deep.view()));
    EXPECT_TRUE(ends(0, "--unpacked stores them", "pelwave decode a.jhc packed.tif"));
    EXPECT_EQ(type("pelwave --quiet decode a.jhc b.tif --unpacked").err, "");
    EXPECT_TRUE(ends(0, "Bits/Sample: 16", "tiffinfo b.tif"));
    EXPECT_EQ(samples_of(read("b.tif").pixels.view()), samples_of(deep.view()));
}

TEST_F(UnusualFiles, AWorldFileGoesIntoTheJpeg2000) {
    NEEDS_PROGRAM("gdalinfo");
    put("a.tfw", "10\r\n0\r\n0\r\n-10\r\n500005\r\n3999995\r\n");
    EXPECT_TRUE(ends(0, "a.tfw", "pelwave encode a.tif b.jp2"));
    EXPECT_TRUE(ends(0, "Origin = (500000.000000000000000,4000000.000000000000000)", "gdalinfo b.jp2"));
}

}  // namespace
}  // namespace pelwave::test
