#include "encode/encoding.hpp"

namespace pelwave::test {
namespace {

/// Runs of equal shapes, more of them than one group takes.
std::vector<HostImage> small_pictures(std::size_t count) {
    std::vector<HostImage> pictures;
    pictures.reserve(count);
    for (unsigned seed = 0; seed < count; ++seed) {
        const Shape shape = seed % 50 < 45 ? Shape{{37, 20}, rgb_bytes} : Shape{{16, 9}, Format(SampleType::u8)};
        pictures.push_back(grainy_picture(shape, seed));
    }
    return pictures;
}

std::vector<HostView> views_of(const std::vector<HostImage>& pictures) {
    std::vector<HostView> views;
    views.reserve(pictures.size());
    for (const HostImage& picture : pictures) {
        views.push_back(views.size() % 7 == 3 ? picture.view().upside_down() : picture.view());
    }
    return views;
}

std::vector<ByteSpan> bytes_of(const std::vector<Codestream>& files) {
    std::vector<ByteSpan> spans;
    spans.reserve(files.size());
    for (const Codestream& file : files) spans.emplace_back(file.bytes());
    return spans;
}

void expect_same_files(Encoder& encoder, const std::vector<HostView>& views, const std::vector<Codestream>& files) {
    ASSERT_EQ(files.size(), views.size());
    for (std::size_t index = 0; index < views.size(); ++index) {
        const Codestream alone = encoder.encode(views[index]);
        EXPECT_TRUE(std::ranges::equal(alone.bytes(), files[index].bytes())) << index;
        EXPECT_EQ(files[index].report.bytes, alone.size());
        EXPECT_EQ(files[index].report.psnr, alone.report.psnr);
    }
}

TEST(Batches, EncodeToTheBytesOfSinglePictures) {
    const std::vector<HostImage> pictures = small_pictures(140);
    const std::vector<HostView> views = views_of(pictures);
    std::vector<Image> images;
    images.reserve(views.size());
    for (const HostView& view : views) images.push_back(upload(device(), view));
    const std::vector<EncodeOptions> choices{
        {.levels = 2, .container = Container::jph, .tlm = true, .plt = true, .sop = true, .eph = true},
        {.coder = BlockCoder::mq, .levels = 2, .tile = Extent{32, 32}, .container = Container::jp2},
        {.step = 0.02, .levels = 2, .verify = true},
        {.bytes = 400, .levels = 2}};
    for (const EncodeOptions& options : choices) {
        Encoder encoder(device(), options);
        expect_same_files(encoder, views, encoder.encode_batch(views));
        expect_same_files(encoder, views, encoder.encode_batch(images));
    }
    EXPECT_TRUE(Encoder(device()).encode_batch(std::span<const Image>()).empty());
}

TEST(Batches, TakeAndFillThePartsOfOneImage) {
    const std::size_t count = 130;
    const HostImage whole = grainy_picture({{37, 5 * count}, rgb_bytes});
    const Image source = upload(device(), whole.view());
    const Image target(device(), whole.shape());
    const HostImage on_host(device(), whole.shape());
    std::vector<HostView> views;
    std::vector<Image> sources;
    std::vector<Image> targets;
    std::vector<WritableView> host_targets;
    for (std::size_t index = 0; index < count; ++index) {
        const Box box{0, 5 * index, 37, 5};
        views.push_back(whole.view().crop(box));
        sources.push_back(source.crop(box));
        targets.push_back(target.crop(box));
        host_targets.push_back(on_host.view().crop(box));
    }
    Encoder encoder(device(), {.levels = 2});
    const std::vector<Codestream> files = encoder.encode_batch(sources);
    expect_same_files(encoder, views, files);

    Decoder decoder(device());
    decoder.decode_batch(bytes_of(files), targets);
    EXPECT_TRUE(agree(whole.view(), download(target).view()));
    decoder.decode_batch(bytes_of(files), host_targets);
    EXPECT_TRUE(agree(whole.view(), on_host.view()));
}

TEST(Batches, DecodeIntoImagesAndViewsWithinAnyBudget) {
    const std::vector<HostImage> pictures = small_pictures(70);
    const std::vector<HostView> views = views_of(pictures);
    for (const Device& on : {device(), open_device({.memory_budget = 1'200'000})}) {
        const std::vector<Codestream> files = Encoder(on, {.levels = 2}).encode_batch(views);
        for (const Colours colours : {Colours::channels, Colours::srgb}) {
            const DecodeOptions options{.region = Box{3, 1, 11, 7}, .colours = colours};
            Decoder decoder(on, options);
            std::vector<HostImage> expected;
            std::vector<HostImage> results;
            std::vector<Image> images;
            std::vector<WritableView> targets;
            for (const Codestream& file : files) {
                const Shape shape = expected.emplace_back(download(decoder.decode(file.bytes()))).shape();
                images.emplace_back(on, shape);
                const WritableView view = results.emplace_back(shape).view();
                targets.push_back(targets.size() % 5 == 0 ? view.upside_down() : view);
            }
            decoder.decode_batch(bytes_of(files), images);
            decoder.decode_batch(bytes_of(files), targets);
            for (std::size_t index = 0; index < files.size(); ++index) {
                EXPECT_TRUE(agree(expected[index].view(), download(images[index]).view())) << index;
                EXPECT_TRUE(agree(expected[index].view(), targets[index])) << index;
            }
        }
    }
}

TEST(Batches, NameTheFirstPictureAtFault) {
    const Shape shape{{16, 9}, Format::integer(12)};
    const HostImage good = grainy_picture(shape);
    const HostImage bad = make_picture({shape.extent, Format(SampleType::u16)}, [](auto...) { return 5000; });
    std::vector<HostView> views(200, good.view());
    Encoder encoder(device(), {.levels = 2});
    const std::vector<Codestream> files = encoder.encode_batch(views);
    views[70] = views[150] = bad.view().as(shape.format);
    EXPECT_TRUE(fails(ErrorKind::argument, "picture 70 of the batch", [&] { encoder.encode_batch(views); }));
    views.erase(views.begin() + 70, views.end());
    expect_same_files(encoder, views, encoder.encode_batch(views));

    Decoder decoder(device());
    std::vector<Image> targets(200, Image(device(), shape));
    targets[1] = Image(device(), {{16, 8}, shape.format});
    const std::vector<ByteSpan> spans = bytes_of(files);
    const auto decode = [&](std::size_t count, std::size_t into) {
        decoder.decode_batch(std::span(spans).first(count), std::span(targets).first(into));
    };
    EXPECT_TRUE(fails(ErrorKind::argument, "picture 1 of the batch", [&] { decode(3, 3); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "as many targets", [&] { decode(3, 1); }));
}

TEST(Batches, ASampleBeyondItsDepthIsNamedWhileGroupsTakeTurnsWithMemory) {
    const Extent extent{2048, 2048};
    const std::vector<std::uint16_t> good(extent.pixels(), 7);
    std::vector<std::uint16_t> bad = good;
    bad[2048 * 900 + 33] = 65535;
    std::vector<EncodeRequest> requests;
    requests.reserve(8);
    for (int index = 0; index < 8; ++index) requests.push_back({view(index % 3 == 2 ? bad : good, extent, 1, 12)});
    const std::vector<EncodeResult> results = Encoder(open_device({.memory_budget = 200'000'000})).run_batch(requests);
    for (std::size_t index = 0; index < results.size(); ++index) {
        const auto take = [&] { results[index].throw_if_failed(); };
        EXPECT_EQ(bool{fails(ErrorKind::argument, "(33, 900) of component 0 is 65535", take)}, index % 3 == 2) << index;
        EXPECT_EQ(results[index].codestream.size() > 0, index % 3 != 2) << index;
    }
}

}  // namespace
}  // namespace pelwave::test
