#include "encoding.hpp"

namespace pelwave::test {
namespace {

constexpr std::array both_coders{BlockCoder::ht, BlockCoder::mq};

TEST(RateKernels, AByteTargetGivesTheSameFileWithEveryTeamwork) {
    const HostImage picture = grainy_picture({{45, 21}, rgb_bytes});
    const EncodeOptions options{.bytes = 700, .levels = 2};
    const ByteString bytes = encoded(picture.view(), options);
    EXPECT_TRUE(fills(700, bytes.size()));
    for (const Device& on : every_teamwork()) EXPECT_EQ(encoded(picture.view(), options, on), bytes);
}

TEST(Rate, ACapIsNeverExceededWhateverThePictureAndTheLayout) {
    int refused = 0;
    for (int round = 0; round < 80; ++round) {
        Random random(round);
        const Shape shape{{random.size(1, 120), random.size(1, 120)}, rgb_bytes};
        const HostImage picture = make_picture(shape, static_cast<Content>(random.small(0, 5)), random);
        EncodeOptions options = random_part1_options(random);
        options.layers = random.small(1, 3);
        if (round % 2 == 0) options = {.levels = options.levels, .block = options.block, .tile = options.tile};
        const std::size_t cap = random.size(50, 100 << random.small(1, 7));
        options.bytes = cap;
        options.verify = true;
        SCOPED_TRACE(fmt::format("round {}", round));
        try {
            EXPECT_LE(encoded(picture.view(), options).size(), cap);
        } catch (const Error& error) {
            const std::string message = error.what();
            ASSERT_NE(message.find("headers and metadata of this file alone take"), std::string::npos) << message;
            options.bytes = std::stoul(message.substr(message.rfind(' ')));
            EXPECT_GT(options.bytes, cap);
            EXPECT_EQ(encoded(picture.view(), options).size(), options.bytes);
            ++refused;
        }
    }
    EXPECT_NEAR(refused, 25, 20);
}

TEST(Rate, MetadataCountsTowardsTheCap) {
    const HostImage picture = grainy_picture({{200, 150}, rgb_bytes});
    Encoder encoder(device(), {.bytes = 9000, .container = Container::jph});
    const Codestream file = encoder.encode(picture.view(), {.xmp = std::string(5000, 'x')});
    EXPECT_TRUE(fills(9000, file.size()));
    EXPECT_TRUE(fails(ErrorKind::argument, "9000 bytes are too few",
                      [&] { encoder.encode(picture.view(), {.xmp = std::string(9000, 'x')}); }));
}

TEST(Rate, ACapNearTheLosslessSizeIsFilledToo) {
    const HostImage picture = grainy_picture({{200, 150}, rgb_bytes});
    for (const BlockCoder coder : both_coders) {
        const std::size_t cap = encoded(picture.view(), {.coder = coder}).size() * 5 / 4;
        EXPECT_TRUE(fills(static_cast<double>(cap), encoded(picture.view(), {.coder = coder, .bytes = cap}).size()));
    }
}

TEST(Rate, ReversibleCodingIsCutToATargetAndExactWithinOne) {
    const HostImage picture = grainy_picture({{200, 150}, rgb_bytes});
    const auto coded = [&](std::size_t cap) {
        return encoded(picture.view(), {.coder = BlockCoder::mq, .bytes = cap, .reversible = true});
    };
    const auto quality = [&](const ByteString& file) {
        return psnr(picture.view(), download(Decoder(device()).decode(file)).view());
    };
    const ByteString cut = coded(9000);
    EXPECT_TRUE(fills(9000, cut.size()) && inspect(MemorySource(cut)).reversible);
    EXPECT_NEAR(quality(cut), quality(encoded(picture.view(), {.coder = BlockCoder::mq, .bytes = 9000})), 1.5);
    EXPECT_TRUE(agree(picture.view(), download(Decoder(device()).decode(coded(200'000))).view()));
    EXPECT_TRUE(fails(ErrorKind::argument, "only Part 1", [] { validate({.bytes = 9000, .reversible = true}); }));
}

TEST(Rate, APsnrIsReachedAndHardlyPassed) {
    const HostImage picture = grainy_picture({{200, 150}, rgb_bytes});
    for (const BlockCoder coder : both_coders) {
        for (const double target : {28.0, 36.5, 52.0}) {
            const Codestream file = Encoder(device(), {.coder = coder, .psnr = target}).encode(picture.view());
            const double reached = psnr(picture.view(), decoded_picture(file.bytes()).view());
            EXPECT_NEAR(reached, target + 0.05, 0.05);
            EXPECT_NEAR(file.report.psnr.value_or(0), reached, 1e-6);
        }
        EXPECT_TRUE(
            agree(picture.view(), decoded_picture(encoded(picture.view(), {.coder = coder, .psnr = 120})).view()));
    }
}

TEST(Rate, AFrameDoesNotDependOnThoseBeforeIt) {
    const Shape shape{{160, 100}, rgb_bytes};
    const HostImage calm = grainy_picture(shape, 1, 0.01);
    const HostImage rough = grainy_picture(shape, 2, 0.2);
    for (const BlockCoder coder : both_coders) {
        const EncodeOptions options{.coder = coder, .bytes = 4000};
        Encoder encoder(device(), options);
        for (const HostImage& picture : {calm, rough, calm}) {
            EXPECT_TRUE(std::ranges::equal(encoder.encode(picture.view()).bytes(), encoded(picture.view(), options)));
        }
    }
}

/// The files of one group lie side by side.
bool have_shared_launches(const EncodeResult& first, const EncodeResult& second) {
    return std::to_address(first.codestream.bytes().end()) == second.codestream.bytes().data();
}

void expect_files_as_alone(const EncodeOptions& options) {
    std::vector<HostImage> pictures;
    std::vector<EncodeRequest> requests;
    for (unsigned seed = 0; seed < 8; ++seed) {
        pictures.push_back(grainy_picture({{200, 150}, rgb_bytes}, seed, 0.02 + 0.03 * seed));
        requests.push_back({pictures.back().view(), {.xmp = std::string(seed == 5 ? 14'000 : 300 * seed, 'x')}});
    }
    const std::vector<EncodeResult> results = Encoder(device(), options).run_batch(requests);
    EXPECT_EQ(have_shared_launches(results[0], results[1]), !device().state().is_host());
    for (std::size_t index = 0; index < results.size(); ++index) {
        SCOPED_TRACE(fmt::format("blocks of {}, picture {}", options.block.width, index));
        EXPECT_EQ(results[index].error.has_value(), index == 5);
        if (results[index].error) continue;
        const ByteSpan file = results[index].codestream.bytes();
        EXPECT_TRUE(fills(14'000, file.size()));
        for (const Device& on : {device(Teamwork::local_memory), Device::host()})
            EXPECT_TRUE(std::ranges::equal(file, Encoder(on, options).run(requests[index]).codestream.bytes()));
        EXPECT_GT(psnr(pictures[index].view(), decoded_picture(file).view()), 18);
    }
}

TEST(Rate, HtPicturesThatShareLaunchesGetTheFilesThatTheyGetAlone) {
    // The smaller blocks are so many that a sample is tried first. Frames of a clip keep one main header.
    for (const auto& [side, fps] : {std::pair<std::size_t, std::optional<double>>{32, {}}, {8, {}}, {8, 24}})
        expect_files_as_alone({.bytes = 14'000, .block = {side, side}, .container = Container::jph, .fps = fps});
}

TEST(Rate, Part1PicturesThatShareLaunchesGetTheFilesThatTheyGetAlone) {
    for (const int layers : {1, 3})
        expect_files_as_alone(
            {.coder = BlockCoder::mq, .bytes = 14'000, .layers = layers, .container = Container::jp2});
}

TEST(Rate, Part1GetsThePlanesBackThatItDroppedForOnePictureOfAGroup) {
    const Shape shape{{200, 150}, rgb_bytes};
    // The size model takes it for noise, but it costs next to nothing.
    const HostImage board =
        make_picture(shape, [](std::size_t x, std::size_t y, int c) { return (x + y) % 2 * (200 + 17 * c); });
    const HostImage grainy = grainy_picture(shape);
    const std::vector<EncodeRequest> requests{{grainy.view()}, {board.view()}, {grainy.view()}};
    Encoder encoder(device(), {.coder = BlockCoder::mq, .bytes = 6000});
    const std::vector<EncodeResult> results = encoder.run_batch(requests);
    EXPECT_GT(psnr(board.view(), decoded_picture(results[1].codestream.bytes()).view()), 55);
    for (std::size_t index = 0; index < results.size(); ++index)
        EXPECT_TRUE(
            std::ranges::equal(results[index].codestream.bytes(), encoder.run(requests[index]).codestream.bytes()))
            << index;
}

TEST(Rate, SubsampledFramesMeetTargetsAndAreVerified) {
    const FrameLayout layout{.extent = {120, 80}, .components = 3, .is_ycbcr = true, .chroma_spacing = {2, 2}};
    const HostImage samples = grainy_picture({{120, 120}, Format()});
    const ByteSpan frame(reinterpret_cast<const std::uint8_t*>(samples.bytes().data()), layout.bytes());
    for (const BlockCoder coder : both_coders) {
        const auto report = [&](const EncodeOptions& options) {
            return Encoder(device(), options).submit(frame, layout).get().report;
        };
        EXPECT_EQ(report({.coder = coder, .verify = true}).psnr, lossless_bpp);
        EXPECT_NEAR(report({.coder = coder, .psnr = 38}).psnr.value_or(0), 38.1, 0.1);
        EXPECT_TRUE(fills(3000, report({.coder = coder, .bytes = 3000}).bytes));
    }
}

TEST(Rate, BadTargetsAreNamed) {
    const std::vector<std::pair<EncodeOptions, std::string>> cases{
        {{.bytes = 5000, .psnr = 40}, "bytes or a PSNR, not both"},
        {{.bpp = {1, 2}}, "one layer"},
        {{.coder = BlockCoder::mq, .bpp = {2, 1}}, "1 follows 2"},
        {{.bpp = {0}}, "rise from 0"},
        {{.psnr = -3}, "1 to 140"},
        {{.coder = BlockCoder::mq, .layers = 0}, "1 to 100"},
        {{.style = {.bypass = true}}, "for Part 1"},
        {{.coder = BlockCoder::mq, .container = Container::jph}, ".jp2"}};
    for (const auto& bad : cases) EXPECT_TRUE(fails(ErrorKind::argument, bad.second, [&] { validate(bad.first); }));
    EXPECT_TRUE(fails(ErrorKind::limit, "past the limit of 255", [] {
        encoded(grainy_picture({{100, 100}, rgb_bytes}).view(),
                {.precincts = {{8, 8}}, .tile_parts = TileParts::component});
    }));
}

}  // namespace
}  // namespace pelwave::test
