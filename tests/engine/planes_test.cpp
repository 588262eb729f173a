#include "engine/engine.hpp"

namespace pelwave::test {
namespace {

Planes planes_420(Extent luma) {
    const Extent chroma{(luma.width + 1) / 2, (luma.height + 1) / 2};
    return {grainy_picture({luma, Format()}, 1), grainy_picture({chroma, Format()}, 2),
            grainy_picture({chroma, Format()}, 3)};
}

Producer producer_of(const HostImage& plane) {
    return {plane.shape(), [plane](const Box& box, const WritableView& pixels) {
                for (std::size_t y = 0; y < box.height; ++y)
                    std::copy_n(plane.view().crop(box).row(y), pixels.shape().row_bytes(), pixels.row(y));
            }};
}

ByteString bytes_in(const Codestream& file) {
    return {file.data(), file.data() + file.size()};
}

TEST(Planes, AtAnyOriginComeBackAndGiveTheSameBytesInStrips) {
    const Device small = open_device({.memory_budget = 300'000});
    for (int round = 0; round < 24; ++round) {
        SCOPED_TRACE(round);
        Random random(round);
        const Extent extent = round % 4 == 0 ? Extent{random.size(2, 5), random.size(2, 5)}
                                             : Extent{random.size(2, 300), random.size(2, 300)};
        EncodeOptions options{
            .coder = round % 2 == 0 ? BlockCoder::ht : BlockCoder::mq, .levels = random.small(0, 6), .block = {8, 8}};
        options.origin = {random.size(0, 999), random.size(0, 999)};
        if (random.one_in(2)) {
            options.tile = Extent{70, 90};
            options.tile_origin = {options.origin.x / 7 * 7, options.origin.y / 9 * 9};
        }
        const auto halved = [](std::size_t start, std::size_t size) {
            return (start + size + 1) / 2 - (start + 1) / 2;
        };
        const Extent half{halved(options.origin.x, extent.width), halved(options.origin.y, extent.height)};
        const Planes planes{grainy_picture({half, Format()}, 1),
                            grainy_picture({extent, Format(SampleType::u8, 1, 5)}, 2)};
        const Frame frame{{planes[0].view(), planes[1].view()}, {{2, 2}, {1, 1}}, extent};
        const ByteString file = bytes_in(Encoder(device(), options).encode(frame));
        EXPECT_EQ(inspect(MemorySource(file)).origin, options.origin);
        const std::vector<Image> back = Decoder(device()).decode_components(MemorySource(file));
        EXPECT_TRUE(all_agree(planes, {download(back.at(0)), download(back.at(1))}));
        const EncodeResult in_strips = Encoder(small, options).run({.source = frame, .in_strips = true});
        in_strips.throw_if_failed();
        EXPECT_EQ(bytes_in(in_strips.codestream), file);
    }
}

TEST(Planes, Of420GiveOneFileFromTheHostTheDeviceAndStrips) {
    NEEDS_PROGRAM("opj_decompress");
    const Planes planes = planes_420({301, 203});
    const HostImage nv12 = make_picture({planes[1].shape().extent, Format(SampleType::u8, 2)},
                                        [&](auto x, auto y, int c) { return planes[1 + c].view().sample(x, y); });
    const HostImage padded = make_picture(
        {{320, 203}, Format()}, [&](auto x, auto y, int) { return x < 301 ? planes[0].view().sample(x, y) : 0; });
    const HostImage turned = make_picture(
        planes[2].shape(), [&](auto x, auto y, int) { return planes[2].view().upside_down().sample(x, y); });
    const Device small = open_device({.memory_budget = 300'000});
    for (const EncodeOptions& options :
         {EncodeOptions{.levels = 2, .block = {16, 16}, .container = Container::jph, .verify = true},
          {.coder = BlockCoder::mq, .levels = 2, .block = {16, 16}, .tile = Extent{101, 90}}}) {
        Encoder encoder(device(), options);
        const Frame on_host{{padded.view().crop({0, 0, 301, 203}), planes[1].view(), turned.view().upside_down()}};
        const ByteString file = bytes_in(encoder.encode(on_host));
        if (options.coder == BlockCoder::mq) {
            const TemporaryFolder folder;
            write_file(folder / "a.j2k", file);
            // OpenJPEG makes RGB of three such components, so it is asked for one at a time.
            for (std::size_t c = 0; c < planes.size(); ++c) {
                const Planes theirs = peer_planes("opj_decompress", folder / "a.j2k", "-c " + std::to_string(c));
                EXPECT_TRUE(all_agree({planes[c]}, theirs));
            }
        } else {
            EXPECT_EQ(inspect(MemorySource(file)).metadata.colour_space, ColourSpace::sycc);
        }
        const std::vector<Image> decoded = Decoder(device()).decode_components(MemorySource(file));
        const std::vector<Frame> others{
            {{upload(device(), planes[0].view()), upload(device(), planes[1].view()), planes[2].view()}},
            {{decoded.begin(), decoded.end()}},
            {{planes[0].view(), nv12.view()}},
            {{producer_of(planes[0]), planes[1].view(), producer_of(planes[2])}}};
        for (const Frame& frame : others) EXPECT_EQ(bytes_in(encoder.encode(frame)), file) << &frame - others.data();
        EXPECT_EQ(bytes_in(Encoder(small, options).encode(on_host)), file);
    }
}

TEST(Planes, OfRgbGoThroughTheColourTransform) {
    const HostImage picture = grainy_picture({{90, 70}, rgb_bytes});
    Frame frame;
    Planes planes;
    for (int c = 0; c < 3; ++c) {
        planes.push_back(
            make_picture({{90, 70}, Format()}, [&](auto x, auto y, int) { return picture.view().sample(x, y, c); }));
        frame.planes.emplace_back(planes.back().view());
    }
    Encoder encoder(device(), {.levels = 2});
    const ByteString expected = encoded(picture.view(), {.levels = 2});
    EXPECT_EQ(bytes_in(encoder.encode(frame)), expected);
    EXPECT_EQ(bytes_in(encoder.run({.source = frame, .in_strips = true}).codestream), expected);
}

TEST(Planes, TakeADecodedPictureWhereverTheyLie) {
    const Planes planes = planes_420({301, 203});
    const Frame frame{{planes[0].view(), planes[1].view(), planes[2].view()}};
    const ByteString file = bytes_in(Encoder(device(), {.levels = 2, .block = {16, 16}}).encode(frame));
    for (const Device& on : {staging_device(), open_device({.memory_budget = 300'000})}) {
        const HostImage luma(planes[0].shape());
        const Image cb(on, planes[1].shape());
        const HostImage cr(planes[2].shape());
        const Consumer consumer{cr.shape(), [&](const Box& box, const HostView& pixels) {
                                    for (std::size_t y = 0; y < box.height; ++y)
                                        std::copy_n(pixels.row(y), box.width, cr.view().crop(box).row(y));
                                }};
        for (const Output& last : {Output(cr.view()), Output(consumer)}) {
            std::ranges::fill(cr.bytes(), std::byte());
            Decoder(on).run({Reader(file), {}, WritableFrame{{luma.view(), cb, last}}}).throw_if_failed();
            EXPECT_TRUE(all_agree(planes, {luma, download(cb), cr}));
        }
        EXPECT_TRUE(has_error(Decoder(on).run({Reader(file), {}, WritableFrame{{luma.view(), cb}}}),
                              ErrorKind::argument, "planes hold 2"));
    }
}

TEST(Planes, ThatMakeNoPictureAreRefused) {
    const Planes planes = planes_420({20, 20});
    const HostImage deep({{10, 10}, Format(SampleType::u16)});
    const HostImage pair({{20, 20}, Format(SampleType::u8, 2)});
    const auto refused = [&](const std::string& words, const Frame& frame) {
        return fails(ErrorKind::argument, words, [&] { Encoder(device()).encode(frame); });
    };
    EXPECT_TRUE(refused("at least one plane", {}));
    EXPECT_TRUE(refused("one type of sample", {{planes[0].view(), deep.view()}}));
    EXPECT_TRUE(refused("plane 1 is 9x10", {{planes[0].view(), planes[1].view().crop({0, 0, 9, 10})}}));
    EXPECT_TRUE(refused("its subsampling", {{planes[0].view(), planes[1].view()}, {{1, 1}, {2, 1}}}));
    EXPECT_TRUE(refused("colour transform", {{planes[0].view(), pair.view()}}));
}

}  // namespace
}  // namespace pelwave::test
