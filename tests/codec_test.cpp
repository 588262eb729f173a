#include <thread>

#include "codec/encode/encode_parameters.hpp"
#include "codec/tile_transform.hpp"
#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

ByteString copy_of(const Codestream& bytes) {
    return {bytes.data(), bytes.data() + bytes.size()};
}

HostImage rgb_picture(Extent extent, Content content = Content::smooth, unsigned seed = 1) {
    Random random(seed);
    return make_picture({extent, Format(SampleType::u8, 3)}, content, random);
}

HostImage decoded(ByteSpan bytes, const Device& on = device()) {
    return download(Decoder(on).decode(bytes));
}

std::uint64_t fnv1a(ByteSpan bytes) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const std::uint8_t byte : bytes) hash = (hash ^ byte) * 0x100000001B3;
    return hash;
}

/// The hash is of a stream that OpenJPH decodes to the source. It binds every device that the tests ever run on.
TEST(CodecKernels, LosslessBytesAreTheSameOnEveryDevice) {
    const HostImage picture = rgb_picture({131, 37});
    for (const Device& on : every_teamwork()) {
        const Codestream bytes = Encoder(on, {.levels = 2, .tile = Extent{127, 30}}).encode(picture.view());
        EXPECT_EQ(fnv1a(bytes.bytes()), 8101357138848995479U);
        EXPECT_TRUE(agree(picture.view(), decoded(bytes.bytes(), on).view()));
    }
}

TEST(CodecKernels, LossyBytesAndSamplesDoNotDependOnTeamwork) {
    const HostImage picture = rgb_picture({45, 21});
    const EncodeOptions options{.quality = 90, .levels = 2};
    const ByteString bytes = copy_of(Encoder(device(), options).encode(picture.view()));
    const HostImage result = decoded(bytes);
    EXPECT_GT(psnr(picture.view(), result.view()), 40);
    for (const Device& on : every_teamwork()) {
        EXPECT_EQ(copy_of(Encoder(on, options).encode(picture.view())), bytes);
        EXPECT_TRUE(agree(result.view(), decoded(bytes, on).view()));
    }
}

TEST(Codec, AnyNumberOfChannelsOrPlanesComesBack) {
    Random random(2);
    for (const Shape& shape : {Shape{{33, 20}, Format(SampleType::u8, 2)}, Shape{{50, 9}, Format(SampleType::u8, 4)},
                               Shape{{21, 34}, Format(SampleType::u8), 7}}) {
        const HostImage picture = make_picture(shape, Content::noise, random);
        const HostImage result = decoded(Encoder(device()).encode(picture.view()).bytes());
        EXPECT_EQ(result.shape(), shape);
        EXPECT_TRUE(agree(picture.view(), result.view()));
    }
}

TEST(Codec, DefaultLevelsFitThePicture) {
    for (const auto& [extent, levels] : {std::pair(Extent{1, 1}, 0), {{1, 300}, 0}, {{300, 9}, 3}, {{70, 64}, 5}}) {
        const HostImage picture = rgb_picture(extent, Content::noise);
        const Codestream bytes = Encoder(device()).encode(picture.view());
        EXPECT_EQ(inspect(MemorySource(bytes.bytes())).levels, levels);
        EXPECT_TRUE(agree(picture.view(), decoded(bytes.bytes()).view()));
    }
}

TEST(Codec, TilesShareLaunches) {
    using namespace detail;
    const Patch picture = Patch::allocate(device(), {{1024, 1024}, Format(SampleType::u8, 3)});
    const Parameters tiled = parameters_for(picture.shape, {.tile = Extent{64, 64}});
    TransformPlan plan(Direction::synthesis, SampleType::i16);
    for (std::size_t tile = 0; tile < 256; ++tile) add_tile(plan, tiled, tile, PictureMap::of({&picture, 1}));
    EXPECT_EQ(plan.batch(device().state()).launches(), 5U);
}

TEST(Codec, PixelsMayBeOnTheHostOrTheDeviceInAnyLayout) {
    const HostImage large = rgb_picture({90, 70});
    const HostView part = large.view().crop({5, 3, 61, 40});
    Encoder encoder(device());
    const ByteString bytes = copy_of(encoder.encode(part));
    EXPECT_EQ(copy_of(encoder.encode(upload(device(), part))), bytes);

    Decoder decoder(device(), {.planar = true});
    const Image planes = decoder.decode(bytes);
    EXPECT_EQ(planes.shape().planes, 3);
    EXPECT_EQ(copy_of(encoder.encode(planes)), bytes);

    const HostImage canvas = rgb_picture({90, 70}, Content::flat);
    decoder.decode(bytes, canvas.view().crop({7, 9, 61, 40}));
    EXPECT_TRUE(agree(part, canvas.view().crop({7, 9, 61, 40})));
    EXPECT_TRUE(agree(rgb_picture({22, 70}, Content::flat).view(), canvas.view().crop({68, 0, 22, 70})));
    EXPECT_TRUE(fails(ErrorKind::argument, "but the target is 90x70", [&] { decoder.decode(bytes, canvas.view()); }));
}

TEST(Codec, ATargetIsAnyFormatThatHoldsTheNumbers) {
    Encoder encoder(device());
    Decoder decoder(device());
    const Format twelve_bits = Format::integer(12);
    const auto picture_of = [](const Format& format) {
        return make_picture({{20, 9}, format}, [](std::size_t x, std::size_t y, int) { return 20.0 * x * (y % 5); });
    };
    for (const auto& [coded, target] : {std::pair(twelve_bits, Format::integer(16)),
                                        {twelve_bits, Format::integer(32)},
                                        {Format::integer(32), Format::integer(32)},
                                        {r16f, r16f}}) {
        const HostImage picture = picture_of(coded);
        const HostImage back({picture.shape().extent, target});
        decoder.decode(encoder.encode(picture.view()).bytes(), back.view());
        EXPECT_EQ(samples_of(back.view()), samples_of(picture.view())) << to_string(target);
    }
    const Codestream bytes = encoder.encode(picture_of(twelve_bits).view());
    for (const Format& target : {Format::integer(11), Format::integer(16, true), Format::integer(16).normalised()}) {
        const HostImage back({{20, 9}, target});
        EXPECT_TRUE(
            fails(ErrorKind::argument, "but the target is", [&] { decoder.decode(bytes.bytes(), back.view()); }));
    }
}

TEST(Codec, BottomUpAndCroppedPicturesAreCodedAsTheyLook) {
    const HostImage large = rgb_picture({90, 70}, Content::noise);
    const Box box{4, 3, 61, 40};
    const HostView part = large.view().upside_down().crop(box);
    const HostImage packed = make_picture(part.shape(), [&](auto x, auto y, int c) { return part.sample(x, y, c); });
    Encoder encoder(device());
    const ByteString bytes = copy_of(encoder.encode(packed.view()));
    EXPECT_EQ(copy_of(encoder.encode(part)), bytes);
    const Image canvas = upload(device(), large.view());
    EXPECT_EQ(copy_of(encoder.encode(canvas.upside_down().crop(box))), bytes);

    Decoder decoder(device());
    fill(canvas.upside_down().crop(box), {0});
    decoder.decode(bytes, canvas.upside_down().crop(box));
    EXPECT_TRUE(agree(large.view(), download(canvas).view()));
    decoder.decode(bytes, packed.view().upside_down());
    EXPECT_TRUE(agree(part.upside_down(), packed.view()));
}

TEST(Codec, SourcesAndSinksGiveWhatMemoryGives) {
    const TemporaryFolder folder;
    const HostImage picture = rgb_picture({200, 100}, Content::noise);
    FileSink sink(folder / "a.jph");
    Encoder(device(), {.container = Container::jph}).encode(picture.view(), sink);
    sink.commit();
    EXPECT_EQ(inspect(FileSource(folder / "a.jph")).container, Container::jph);
    EXPECT_TRUE(agree(picture.view(), download(Decoder(device()).decode(FileSource(folder / "a.jph"))).view()));
}

TEST(Codec, FramesInFlightMayDifferAndComeFromSeveralThreads) {
    Encoder encoder(device(), {.frames_in_flight = 3});
    Decoder decoder(device(), {.frames_in_flight = 3});
    const auto work = [&](unsigned seed) {
        std::vector<HostImage> pictures;
        std::vector<std::future<Codestream>> encoding;
        for (unsigned i = 0; i < 20; ++i) {
            pictures.push_back(rgb_picture({64 + i % 3 * 40, 50}, Content::noise, seed + i));
            encoding.push_back(i % 2 == 0 ? encoder.submit(pictures[i].view())
                                          : encoder.submit(upload(device(), pictures[i].view())));
        }
        std::vector<Codestream> streams;
        std::vector<std::future<Image>> decoding;
        decoding.reserve(encoding.size());
        for (auto& frame : encoding) decoding.push_back(decoder.submit(streams.emplace_back(frame.get()).bytes()));
        for (std::size_t i = 0; i < pictures.size(); ++i) {
            EXPECT_TRUE(agree(pictures[i].view(), download(decoding[i].get()).view()));
        }
    };
    const std::jthread other(work, 100);
    work(200);
}

TEST(Codec, ASampleBeyondItsDepthIsNamed) {
    std::vector<std::uint16_t> samples(200, 4095);
    samples[3 * 20 + 7] = 5000;
    Encoder encoder(device());
    EXPECT_TRUE(fails(ErrorKind::argument, "(7, 3) of component 0 is 5000", [&] {
        encoder.encode(view(samples, {20, 10}, 1, 12));
    }));
    samples[3 * 20 + 7] = 0;
    EXPECT_TRUE(agree(view(samples, {20, 10}), decoded(encoder.encode(view(samples, {20, 10}, 1, 12)).bytes()).view()));
}

TEST(Codec, BadOptionsAreNamed) {
    const std::vector<std::pair<EncodeOptions, std::string>> cases{{{.quality = 0}, "1 to 100"},
                                                                   {{.quality = 5, .step = 0.1}, "not both"},
                                                                   {{.step = -1}, "fraction"},
                                                                   {{.levels = 33}, "0 to 32"},
                                                                   {{.block = {128, 64}}, "128x64"},
                                                                   {{.block = {48, 48}}, "powers of two"},
                                                                   {{.tile = Extent{0, 5}}, "0x5"},
                                                                   {{.precincts = {{3, 4}}}, "3x4"},
                                                                   {{.container = Container::jp2}, "jph"},
                                                                   {{.frames_in_flight = 0}, "in flight"}};
    for (const auto& bad : cases) {
        EXPECT_TRUE(fails(ErrorKind::argument, bad.second, [&] { Encoder(device(), bad.first); }));
    }
    EXPECT_TRUE(fails(ErrorKind::limit, "use larger tiles", [] {
        Encoder(device(), {.tile = Extent{1, 1}}).encode(rgb_picture({300, 300}).view());
    }));
}

TEST(Codec, EveryCutOffFileIsAnErrorThatSaysSo) {
    Decoder decoder(device());
    for (const Container container : {Container::bare, Container::jph}) {
        const ByteString bytes = copy_of(
            Encoder(device(), {.tile = Extent{8, 8}, .container = container}).encode(rgb_picture({16, 8}).view()));
        for (std::size_t size = 1; size + 2 < bytes.size(); ++size) {
            ASSERT_TRUE(fails(ErrorKind::cut_short, "cut short", [&] { decoder.decode(ByteSpan(bytes).first(size)); }))
                << size;
        }
    }
}

TEST(Codec, TheDecoderIsUsableAfterCorruptFrames) {
    const HostImage picture = rgb_picture({70, 40});
    const ByteString bytes = copy_of(Encoder(device()).encode(picture.view()));
    Decoder decoder(device());
    Random random(4);
    int errors = 0;
    for (int round = 0; round < 300; ++round) {
        ByteString damaged = bytes;
        damaged[random.size(100, static_cast<int>(bytes.size()) - 1)] = random.small(0, 255);
        errors += fails(ErrorKind::corrupt, "corrupt", [&] { decoder.submit(damaged).get(); }) ? 1 : 0;
    }
    EXPECT_GT(errors, 30);
    EXPECT_TRUE(agree(picture.view(), download(decoder.decode(bytes)).view()));
}

TEST(Codec, WorkPastTheBudgetSaysWhatItNeeds) {
    const Device small = Device::best({.memory_budget = 100'000, .cache_folder = ""});
    EXPECT_TRUE(fails(ErrorKind::memory, "of 100000 are available", [&] {
        Encoder(small).encode(rgb_picture({400, 400}).view());
    }));
}

}  // namespace
}  // namespace pelwave::test
