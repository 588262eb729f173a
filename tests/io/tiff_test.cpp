#include <fmt/core.h>

#include "forms.hpp"

namespace pelwave::test {
namespace {

class TiffFiles : public InFolder {
protected:
    void SetUp() override {
        NEEDS_TIFF_AND_EXR();
        NEEDS_PROGRAM("tiffcp");
    }

    HostImage put_noise(const std::string& name, const Shape& shape) {
        HostImage picture = noise_picture(shape, random_);
        save(picture.view(), folder_ / name);
        return picture;
    }

    [[nodiscard]] LoadedPicture read(const std::string& name, std::size_t page = 0) const {
        return read_picture(FileSource(folder_ / name), page);
    }

    Random random_{2};
};

TEST_F(TiffFiles, HoweverLibtiffStoresThemTheSamplesAreTheSame) {
    for (const Format& format : {Format::integer(1), Format::integer(8, false, 3), Format::integer(12),
                                 Format::integer(16, true, 2), rgb16f, r32f}) {
        const HostImage picture = put_noise("a.tif", {{37, 41}, format});
        for (const std::string options :
             {"-B -r 7", "-8 -f lsb2msb", "-B -c zip -t -w 16 -l 32", "-c lzw -r 5", "-c packbits -t", "-c zstd"}) {
            const char* const planar = format.bits() == 8 && options != "-c zstd" ? "-p separate" : "";
            ASSERT_TRUE(works(fmt::format("tiffcp {} {} a.tif b.tif", options, planar)));
            EXPECT_TRUE(same_bits(picture, read("b.tif").pixels)) << to_string(format) << " " << options;
        }
    }
}

TEST_F(TiffFiles, LargeCompressedStripsAreReadByRowsFromEachPlane) {
    const HostImage block = noise_picture({{2048, 3}, Format(SampleType::u8, 3)}, random_);
    MemoryFile file;
    const auto writer = create_picture({{2048, 3000}, block.shape().format}, PictureForm::tiff, file);
    for (int i = 0; i < 1000; ++i) writer->write_rows(block.view());
    writer->finish();
    write_file(folder_ / "a.tif", file.bytes);
    ASSERT_TRUE(works("tiffcp -c zip:1:p1 -p separate -r 2900 a.tif b.tif"));
    EXPECT_TRUE(written(read("b.tif").pixels.view(), PictureForm::tiff) == file.bytes);
}

TEST_F(TiffFiles, PagesAreAClipAndOverviewsAreNoPages) {
    put_noise("a.tif", {{8, 8}, Format()});
    put_noise("overview.tif", {{4, 4}, Format()});
    const HostImage last = put_noise("b.tif", {{3, 5}, Format(SampleType::u16, 3)});
    ASSERT_TRUE(
        works("tiffset -s 254 1 overview.tif && tiffcp a.tif overview.tif one.tif && tiffcp one.tif b.tif two.tif"));
    EXPECT_EQ(page_count(FileSource(folder_ / "one.tif")), 1U);
    const auto indexed = with_page_index(std::make_shared<FileSource>(folder_ / "two.tif"));
    EXPECT_EQ(page_count(*indexed), 2U);
    EXPECT_TRUE(same_bits(read_picture(*indexed, 1).pixels, last));
    EXPECT_TRUE(same_bits(read("two.tif", 1).pixels, last));
    EXPECT_TRUE(fails(ErrorKind::argument, "no page 2", [&] { (void)read("two.tif", 2); }));
    EXPECT_TRUE(ends(2, "as in out_%05d.jph", "pelwave encode two.tif out.jph"));
    EXPECT_TRUE(ends(2, "as in out_%05d.png", "pelwave convert two.tif out.png"));
    EXPECT_TRUE(ends(0, "\"frames\": 2", "cat two.tif | pelwave info - --json"));
}

TEST_F(TiffFiles, TagsThatChangeTheMeaningAreAppliedOrNamed) {
    const std::vector<std::uint16_t> samples{0, 1000};
    save(view(samples, {2, 1}, 1, 10), folder_ / "a.tif");
    ASSERT_TRUE(works("tiffset -s 262 0 a.tif && tiffset -s 274 6 a.tif && tiffset -s 315 Somebody a.tif"));
    EXPECT_EQ(samples_of(read("a.tif").pixels.view()), (std::vector<double>{1023, 23}));
    EXPECT_TRUE(mention(read("a.tif").warnings, "the orientation (6)"));
    ASSERT_TRUE(works("pelwave convert a.tif b.tif"));
    EXPECT_TRUE(ends(0, "Artist: Somebody", "tiffinfo b.tif"));
}

TEST_F(TiffFiles, YCbCrIsRgbAsLibtiffShowsIt) {
    NEEDS_PROGRAM("ffmpeg");
    ASSERT_TRUE(works(
        "ffmpeg -v error -f lavfi -i testsrc=s=202x102 -frames 1 -pix_fmt yuv420p a.tif && tiff2rgba -n a.tif b.tif"));
    EXPECT_TRUE(same_bits(read("a.tif").pixels, read("b.tif").pixels));
    EXPECT_TRUE(mention(read("a.tif").warnings, "turned into RGB"));
}

TEST_F(TiffFiles, FaultsAreNamedInOneLineAndBeforeAnyRow) {
    put_noise("a.tif", {{64, 64}, Format()});
    const auto is_refused = [&](ErrorKind kind, const std::string& words, const std::string& options,
                                const std::string& change) {
        EXPECT_TRUE(works(fmt::format("tiffcp {} a.tif b.tif && {} b.tif", options, change)));
        return fails(kind, words, [&] { open_picture(FileSource(folder_ / "b.tif")); });
    };
    EXPECT_TRUE(is_refused(ErrorKind::unsupported, "64-bit integers", "", "tiffset -s 258 64"));
    EXPECT_TRUE(is_refused(ErrorKind::cut_short, "before the end of strip 0", "", "tiffset -s 256 200000000"));
    EXPECT_TRUE(is_refused(ErrorKind::corrupt, "too few", "-c zip", "tiffset -s 256 200000000"));
    EXPECT_TRUE(is_refused(ErrorKind::limit, "past the limit", "-c zip", "tiffset -s 256 2000000000"));
    EXPECT_TRUE(is_refused(ErrorKind::cut_short, "ends at byte 3000", "", "truncate -s 3000"));
    ASSERT_TRUE(works("tiffcp -c zip a.tif b.tif && printf damage | dd of=b.tif bs=1 seek=8 conv=notrunc"));
    const Outcome outcome = type("pelwave convert b.tif out.png");
    EXPECT_TRUE(outcome.status == 1 && outcome.err.starts_with("pelwave: b.tif: corrupt TIFF: ")) << outcome.err;
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1);
}

TEST_F(TiffFiles, AreBigOnlyPastFourGibibytes) {
    const HostImage rows = noise_picture({{65536, 24}, Format()}, random_);
    for (const auto& [height, version] : {std::pair{65000U, 42}, {65536U, 43}}) {
        MemoryFile file;
        create_picture({{65536, height}, Format()}, PictureForm::tiff, file)->write_rows(rows.view());
        EXPECT_EQ(file.bytes.at(2), version);
    }
}

}  // namespace
}  // namespace pelwave::test
