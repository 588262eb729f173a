#include <fmt/core.h>

#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

using Arguments = std::vector<std::string>;

std::string braced(Extent extent) {
    return fmt::format("{{{},{}}}", extent.width, extent.height);
}

Arguments openjph_flags(const EncodeOptions& options) {
    Arguments flags{"-num_decomps", std::to_string(options.levels.value_or(5)), "-block_size", braced(options.block),
                    "-prog_order",  std::string(to_string(options.order))};
    if (options.quality) flags.insert(flags.end(), {"-qfactor", std::to_string(*options.quality)});
    if (options.step) flags.insert(flags.end(), {"-qstep", fmt::format("{}", *options.step)});
    if (!options.quality && !options.step) flags.insert(flags.end(), {"-reversible", "true"});
    if (options.tile) flags.insert(flags.end(), {"-tile_size", braced(*options.tile)});
    std::string precincts;
    for (const Extent& precinct : options.precincts) precincts += (precincts.empty() ? "" : ",") + braced(precinct);
    if (!precincts.empty()) flags.insert(flags.end(), {"-precincts", precincts});
    return flags;
}

class Peers : public testing::Test {
protected:
    void SetUp() override {
        NEEDS_PROGRAM("ojph_compress");
        NEEDS_PROGRAM("opj_decompress");
    }

    [[nodiscard]] std::string pnm(const std::string& stem, const Shape& shape) const {
        return folder_ / (stem + (shape.components() == 1 ? ".pgm" : ".ppm"));
    }

    std::string ours(const HostView& picture, const EncodeOptions& options) const {
        std::string path = folder_ / (options.container == Container::jph ? "ours.jph" : "ours.j2c");
        write_file(path, Encoder(device(), options).encode(picture).bytes());
        return path;
    }

    std::string theirs(const HostView& picture, const EncodeOptions& options, const Arguments& more = {}) const {
        save(picture, pnm("source", picture.shape()));
        Arguments command{"ojph_compress", "-i", pnm("source", picture.shape()), "-o", folder_ / "theirs.j2c"};
        for (const Arguments& flags : {openjph_flags(options), more})
            command.insert(command.end(), flags.begin(), flags.end());
        EXPECT_TRUE(succeeds(command));
        return folder_ / "theirs.j2c";
    }

    static HostImage our_decode(const std::string& path) {
        return download(Decoder(device()).decode(FileSource(path)));
    }

    [[nodiscard]] HostImage openjph_decode(const std::string& path, const Shape& shape) const {
        fs::remove(pnm("expanded", shape));
        EXPECT_TRUE(succeeds({"ojph_expand", "-i", path, "-o", pnm("expanded", shape)}));
        return load(pnm("expanded", shape));
    }

    [[nodiscard]] HostImage openjpeg_decode(const std::string& path, const Shape& shape) const {
        const TemporaryFolder folder;
        // Its command tells the form by the name, and knows no HT names in older versions.
        const std::string input = folder / (path.ends_with(".jph") ? "in.jp2" : "in.j2k");
        fs::copy(path, input);
        EXPECT_TRUE(succeeds({"opj_decompress", "-i", input, "-o", folder / "out.pgx"}));
        std::vector<HostView> planes;
        planes.reserve(shape.components());
        std::vector<HostImage> storage;
        for (int c = 0; c < shape.components(); ++c) {
            planes.push_back(storage.emplace_back(parse_pgx(read_file(folder / fmt::format("out_{}.pgx", c)))).view());
        }
        return make_picture(shape, [&](std::size_t x, std::size_t y, int c) { return planes[c].sample(x, y); });
    }

    void check_lossless(const HostImage& picture, const EncodeOptions& options) const {
        const std::string path = ours(picture.view(), options);
        EXPECT_TRUE(agree(picture.view(), our_decode(path).view()));
        EXPECT_TRUE(agree(picture.view(), openjph_decode(path, picture.shape()).view()));
        EXPECT_TRUE(agree(picture.view(), openjpeg_decode(path, picture.shape()).view()));
    }

    void check_lossy_decodes_agree(const std::string& path, const Shape& shape) const {
        const HostImage result = our_decode(path);
        EXPECT_TRUE(agree(openjph_decode(path, shape).view(), result.view(), 1));
        EXPECT_TRUE(agree(openjpeg_decode(path, shape).view(), result.view(), 1));
    }

    void check_size_and_quality(const HostImage& picture) const {
        const auto size_of_file = [](const std::string& path) { return static_cast<double>(fs::file_size(path)); };
        EXPECT_NEAR(size_of_file(ours(picture.view(), {})) / size_of_file(theirs(picture.view(), {})), 1, 0.001);
        const std::string our_file = ours(picture.view(), {.quality = 85});
        const std::string their_file = theirs(picture.view(), {.quality = 85});
        EXPECT_NEAR(size_of_file(our_file) / size_of_file(their_file), 1, 0.02);
        EXPECT_NEAR(psnr(picture.view(), our_decode(our_file).view()),
                    psnr(picture.view(), openjph_decode(their_file, picture.shape()).view()), 0.1);
    }

    TemporaryFolder folder_;
};

EncodeOptions random_options(Random& random) {
    EncodeOptions options{.levels = random.small(0, 7), .order = static_cast<Progression>(random.small(0, 4))};
    const int width_log2 = random.small(2, 10);
    options.block = {std::size_t{1} << width_log2, std::size_t{1} << random.small(2, 12 - width_log2)};
    if (random.one_in(2)) options.tile = Extent{random.size(9, 140), random.size(9, 140)};
    for (int count = random.small(-2, 3); count > 0; --count) {
        options.precincts.push_back({std::size_t{1} << random.small(2, 7), std::size_t{1} << random.small(2, 7)});
    }
    options.container = random.one_in(2) ? Container::jph : Container::bare;
    options.tlm = random.one_in(3);
    options.plt = random.one_in(3);
    return options;
}

Extent random_extent(int round, Random& random) {
    if (round < 9) return {static_cast<std::size_t>(1 + round % 3), static_cast<std::size_t>(1 + round / 3)};
    if (round % 16 == 0) return {random.size(1000, 2100), random.size(1, 12)};
    return {random.size(1, 200), random.size(1, 200)};
}

TEST_F(Peers, RealPicturesGoBothWaysExactly) {
    NEEDS_SHARED();
    const auto paths = files_in(shared("data/images"), {".png", ".pgm"});
    ASSERT_EQ(paths.size(), 8U);
    for (const fs::path& path : paths) {
        SCOPED_TRACE(path);
        const HostImage picture = load(path);
        check_lossless(picture, {.container = Container::jph});
        EXPECT_TRUE(agree(picture.view(), our_decode(theirs(picture.view(), {})).view()));
    }
}

TEST_F(Peers, ALosslessSweepGoesBothWaysExactly) {
    for (int round = 0; round < 160; ++round) {
        Random random(round);
        const Format format = Format::integer(1 + round % 16, false, random.one_in(2) ? 1 : 3);
        const HostImage picture =
            make_picture({random_extent(round, random), format}, static_cast<Content>(random.small(0, 5)), random);
        const EncodeOptions options = random_options(random);
        SCOPED_TRACE(fmt::format("round {}: {} {}", round, to_string(picture.shape()),
                                 testing::PrintToString(openjph_flags(options))));
        check_lossless(picture, options);

        // OpenJPH gives some bands too few planes, and then its own decoder does not get the source back either.
        const Arguments offsets{"-image_offset", braced({random.size(0, 8), random.size(0, 8)})};
        const std::string path = theirs(picture.view(), options, offsets);
        const bool is_sound = agree(picture.view(), openjph_decode(path, picture.shape()).view());
        EXPECT_TRUE(is_sound || options.levels == 0 || format.bits() < 4);
        if (is_sound) {
            EXPECT_TRUE(agree(picture.view(), our_decode(path).view()));
        }
    }
}

TEST_F(Peers, LossyDecodesAgreeWithinOne) {
    for (int round = 0; round < 60; ++round) {
        Random random(1000 + round);
        const Shape shape{random_extent(round, random), Format(SampleType::u8, random.one_in(2) ? 1 : 3)};
        const HostImage picture = make_picture(shape, static_cast<Content>(random.small(0, 5)), random);
        EncodeOptions options = random_options(random);
        if (round % 2 == 0) options.quality = random.small(1, 100);
        if (round % 2 == 1) options.step = 1.0 / random.small(4, 2000);
        SCOPED_TRACE(
            fmt::format("round {}: {} {}", round, to_string(shape), testing::PrintToString(openjph_flags(options))));
        check_lossy_decodes_agree(ours(picture.view(), options), shape);
        check_lossy_decodes_agree(theirs(picture.view(), options), shape);
    }
}

TEST_F(Peers, SignedSamplesAreExactInOpenJpeg) {
    const std::vector<std::int16_t> extremes{1, 32767, -1, -32768};
    Random random(6);
    const HostImage noise = make_picture({{37, 20}, Format::integer(5, true)}, Content::noise, random);
    for (const HostView& picture : {view(extremes, {2, 2}), static_cast<HostView>(noise.view())}) {
        const std::string path = ours(picture, {});
        EXPECT_TRUE(agree(picture, our_decode(path).view()));
        EXPECT_TRUE(agree(picture, openjpeg_decode(path, picture.shape()).view()));
    }
}

TEST_F(Peers, KakadusFilesDecodeAsInOpenJph) {
    NEEDS_SHARED();
    for (const char* name : {"simple_dec_irv97_64x64_gray_tiles.jph", "simple_dec_irv97_64x64_tiles_RPCL33x33.jph"}) {
        const std::string path = shared("data/formats/jpeg2000") / name;
        const HostImage result = our_decode(path);
        EXPECT_TRUE(agree(openjph_decode(path, result.shape()).view(), result.view(), 1)) << name;
    }
}

TEST_F(Peers, SizeAndQualityMatchOpenJphOnThePhotographsAndTheUhdFrame) {
    NEEDS_SHARED();
    std::vector<HostImage> storage;
    std::vector<HostView> photos;
    for (const fs::path& path : files_in(shared("data/images/kodak"), {".png"})) {
        SCOPED_TRACE(path);
        photos.push_back(storage.emplace_back(load(path)).view());
        check_size_and_quality(storage.back());
        check_lossy_decodes_agree(ours(photos.back(), {.quality = 85}), photos.back().shape());
    }
    ASSERT_EQ(photos.size(), 6U);
    // The benchmark's mosaic, with the upright photograph turned to the left.
    check_size_and_quality(
        make_picture({{3840, 2160}, photos[0].shape().format}, [&](std::size_t x, std::size_t y, int c) {
            const HostView& photo = photos[(y / 512 * 5 + x / 768) % 6];
            return photo.shape().extent.height == 512 ? photo.sample(x % 768, y % 512, c)
                                                      : photo.sample(511 - y % 512, x % 768, c);
        }));
}

}  // namespace
}  // namespace pelwave::test
