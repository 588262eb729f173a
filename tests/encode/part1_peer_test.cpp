#include "encoding.hpp"

namespace pelwave::test {
namespace {

class PeersOfTheEncoder : public InFolder {
protected:
    void SetUp() override { NEEDS_PROGRAM("opj_decompress"); }

    /// The line's words IN and OUT become the files' names.
    [[nodiscard]] HostImage decoded_by(const std::string& line, const std::string& input, const Shape& shape) const {
        const std::string output = shape.components() == 1 ? "out.pgm" : "out.ppm";
        fs::remove(folder_ / output);
        EXPECT_TRUE(works(fmt::format("IN={} OUT={} && {}", input, output, line)));
        return load(folder_ / output);
    }

    const std::string openjpeg_ = "opj_decompress -i $IN -o $OUT";
};

// Grok 10.0 and FFmpeg 5.1 get OpenJPEG's own files of these layouts wrong too.

/// A 5/3 level of two rows, of which the first is odd.
bool trips_grok(Extent picture, const EncodeOptions& options) {
    const std::size_t tile_height = options.tile.value_or(picture).height;
    for (std::size_t top = 0; top < picture.height; top += tile_height) {
        for (int level = 0; level < options.levels; ++level) {
            const auto reduced = [&](std::size_t y) { return (y + (std::size_t{1} << level) - 1) >> level; };
            const std::size_t bottom = std::min(top + tile_height, picture.height);
            if (reduced(top) % 2 == 1 && reduced(bottom) - reduced(top) == 2) return true;
        }
    }
    return false;
}

bool trips_ffmpeg(const EncodeOptions& options) {
    return options.order == Progression::cprl && options.tile && !options.precincts.empty();
}

TEST_F(PeersOfTheEncoder, OpenJpegGrokAndFfmpegDecodeASweepOfPart1) {
    NEEDS_PROGRAM("grk_decompress");
    NEEDS_PROGRAM("ffmpeg");
    constexpr int count = 33;
    int decodes = 0;
    for (int round = 0; round < count; ++round) {
        Random random(round);
        const bool is_lossless = round % 3 != 0;
        const Format format = is_lossless && random.one_in(3) ? Format(SampleType::u16) : rgb_bytes;
        const Shape shape{{random.size(33, 150), random.size(33, 150)}, format};
        const HostImage picture = is_lossless ? make_picture(shape, static_cast<Content>(random.small(0, 5)), random)
                                              : grainy_picture(shape, round);
        EncodeOptions options = random_part1_options(random);
        options.layers = random.small(1, 4);
        if (round % 6 == 0) options.quality = random.small(30, 100);
        if (round % 6 == 1) options.bpp = {1, 2.5, lossless_bpp};
        if (round % 6 == 3) options.psnr = random.small(25, 45);
        SCOPED_TRACE(fmt::format("round {}", round));

        const ByteString bytes = encoded(picture.view(), options);
        const std::string name = options.container == Container::jp2 ? "a.jp2" : "a.j2k";
        write_file(folder_ / name, bytes);
        const HostImage ours = decoded_picture(bytes);
        EXPECT_GT(psnr(picture.view(), ours.view()), is_lossless ? 1000 : 24);
        std::vector<std::string> lines{openjpeg_};
        if (!is_lossless || !trips_grok(shape.extent, options))
            lines.emplace_back("grk_decompress -H 1 -i $IN -o $OUT");
        if (!trips_ffmpeg(options)) lines.emplace_back("ffmpeg -v error -c:v jpeg2000 -i $IN $OUT");
        for (const std::string& line : lines) {
            EXPECT_TRUE(agree(ours.view(), decoded_by(line, name, shape).view(), is_lossless ? 0 : 1)) << line;
            ++decodes;
        }
    }
    EXPECT_GT(decodes, 3 * count * 9 / 10);
}

TEST_F(PeersOfTheEncoder, JpylyzerCallsTheFilesValid) {
    NEEDS_PROGRAM("jpylyzer");
    NEEDS_SHARED();
    NEEDS_TIFF_AND_EXR();
    ASSERT_TRUE(works(fmt::format("cp {} in.tif", shared("data/formats/tiff/shapes_lzw.tif").string())));
    save(grainy_picture({{300, 160}, Format::integer(12, false, 3)}).view(), folder_ / "film.ppm");
    save(grainy_picture({{30, 16}, Format(SampleType::u8, 4)}).view(), folder_ / "alpha.png");
    for (const char* rest :
         {"in.tif 1.jp2", "in.tif 2.jp2 --profile archive", "in.tif 3.jp2 --profile iiif --bpp 4,5", "alpha.png 4.jp2",
          "in.tif 5.jp2 --tile 50x40 --tile-parts resolution --tlm --plt --style bypass,causal --quality 80",
          "film.ppm 6.jp2 --profile dci-4k", "in.tif 1.jph", "in.tif 2.jph --profile iiif --bpp 5",
          "alpha.png 3.jph"}) {
        ASSERT_TRUE(works(std::string("pelwave encode ") + rest));
    }
    EXPECT_EQ(type("jpylyzer --format jp2 *.jp2 | grep -c '>True</isValid>'").out, "6\n");
    EXPECT_EQ(type("jpylyzer --format jph *.jph | grep -c '>True</isValid>'").out, "3\n");
    EXPECT_TRUE(ends(0, ">False</isValid>", "head -c -2 1.jp2 > cut.jp2 && jpylyzer cut.jp2"));
}

/// bench/rate_distortion.py does the rates between these too.
TEST_F(PeersOfTheEncoder, SizeAndQualityMatchOpenJpegOnThePhotographs) {
    NEEDS_SHARED();
    const auto paths = files_in(shared("data/images/kodak"), {".png"});
    ASSERT_EQ(paths.size(), 6U);
    std::map<std::pair<BlockCoder, double>, double> mean_losses;
    for (const fs::path& path : paths) {
        SCOPED_TRACE(path);
        const HostImage picture = load(path);
        save(picture.view(), folder_ / "in.ppm");
        ASSERT_TRUE(works("opj_compress -i in.ppm -o a.jp2"));
        const ByteString lossless = encoded(picture.view(), {.coder = BlockCoder::mq, .container = Container::jp2});
        EXPECT_NEAR(static_cast<double>(lossless.size()) / static_cast<double>(get("a.jp2").size()), 1, 0.001);

        for (const double bpp : {0.25, 2.0}) {
            ASSERT_TRUE(works(fmt::format("opj_compress -i in.ppm -o a.jp2 -I -r {}", 24 / bpp)));
            const double theirs = psnr(picture.view(), decoded_by(openjpeg_, "a.jp2", picture.shape()).view());
            for (const auto& [coder, boxes] :
                 {std::pair(BlockCoder::mq, Container::jp2), {BlockCoder::ht, Container::jph}}) {
                const EncodeOptions options{.coder = coder, .bpp = {bpp}, .container = boxes, .verify = true};
                const EncodeReport report = Encoder(device(), options).encode(picture.view()).report;
                EXPECT_TRUE(fills(bpp * 768 * 512 / 8, report.bytes));
                mean_losses[{coder, bpp}] += (theirs - report.psnr.value_or(0)) / 6;
            }
        }
    }
    for (const auto& [kind, loss] : mean_losses) {
        EXPECT_LT(loss, kind.first == BlockCoder::mq ? 0.05 : 0.7) << kind.second << " bits a pixel";
    }
}

TEST_F(PeersOfTheEncoder, EachLayerEndsNearItsRate) {
    const HostImage picture = grainy_picture({{256, 192}, rgb_bytes});
    save(picture.view(), folder_ / "in.ppm");
    ASSERT_TRUE(works("pelwave encode in.ppm a.j2k --bpp 1,3,lossless --order LRCP --tile-parts layer"));
    EXPECT_TRUE(agree(picture.view(), decoded_by(openjpeg_, "a.j2k", picture.shape()).view()));
    const std::string file = get("a.j2k");
    for (const auto& [layers, bytes] : {std::pair(1, 6144.0), {2, 18432.0}}) {
        const std::size_t end = file.find(std::string("\xFF\x90\0\x0A\0\0", 6), static_cast<std::size_t>(bytes / 2));
        EXPECT_NEAR(static_cast<double>(end) / bytes, 0.99, 0.01);
        const HostImage part = decoded_by(fmt::format("{} -l {}", openjpeg_, layers), "a.j2k", picture.shape());
        const HostImage lossy = decoded_picture(encoded(picture.view(), {.coder = BlockCoder::mq, .bytes = end}));
        EXPECT_NEAR(psnr(picture.view(), part.view()), psnr(picture.view(), lossy.view()), 1.5);
    }
}

TEST_F(PeersOfTheEncoder, SignedSamplesAndDeepOnesAreExactInOpenJpeg) {
    const std::vector<std::int16_t> extremes{1, 32767, -1, -32768};
    Random random(3);
    const HostImage deep = make_picture({{20, 9}, Format::integer(24)}, Content::noise, random);
    for (const HostView& picture : {view(extremes, {2, 2}), static_cast<HostView>(deep.view())}) {
        write_file(folder_ / "a.j2k", encoded(picture, {.coder = BlockCoder::mq}));
        ASSERT_TRUE(works("opj_decompress -i a.j2k -o a.pgx"));
        EXPECT_TRUE(agree(picture, parse_pgx(read_file(folder_ / "a_0.pgx")).view()));
    }
}

TEST_F(PeersOfTheEncoder, FloatsKeepTheirBitsInOpenJph) {
    NEEDS_PROGRAM("ojph_expand");
    Random random(4);
    const HostImage picture =
        make_picture({{23, 11}, rgb32f}, [&](auto, auto, int) { return random.small(-999, 999) / 7.0; });
    write_file(folder_ / "a.j2c", encoded(picture.view(), {}));
    ASSERT_TRUE(works("ojph_expand -i a.j2c -o a.pfm"));
    EXPECT_TRUE(same_bits(picture, load(folder_ / "a.pfm")));
}

}  // namespace
}  // namespace pelwave::test
