#include <pelwave/encode_options.hpp>
#include <pelwave/encoder.hpp>
#include <pelwave/inspect.hpp>
#include <pelwave/transcode.hpp>

#include "common.hpp"

namespace released {
namespace {

FileInfo info_of(ByteSpan file) {
    return inspect(MemorySource(file));
}

Samples decoded(ByteSpan file) {
    return samples(Decoder(device()).decode(file));
}

TEST(ReleasedEncoder, EveryWayInGivesTheSameBytes) {
    const HostImage picture = ramp();
    const Image image = upload(device(), picture.view());
    Encoder first(device());
    Encoder encoder(std::move(first));
    encoder = Encoder(device(), {.container = Container::jph});
    const RowReader read = [&](std::size_t top, const WritableView& rows) {
        for (std::size_t y = 0; y < rows.shape().extent.height; ++y) {
            for (std::size_t x = 0; x < rgb_shape.row_bytes(); ++x) rows.row(y)[x] = picture.view().row(top + y)[x];
        }
    };

    const auto encode_every_way = [&](const auto&... metadata) {
        const Codestream coded = encoder.encode(image, metadata...);
        ByteVector wanted = copy_of(coded.bytes());
        EXPECT_EQ(decoded(wanted), samples(picture));
        EXPECT_EQ(coded.report.bytes, static_cast<const PinnedMemory&>(coded).size());

        std::vector<Codestream> all = encoder.encode_batch(std::vector{image, image}, metadata...);
        std::ranges::copy(encoder.encode_batch(std::vector<HostView>(2, picture.view()), metadata...),
                          std::back_inserter(all));
        std::future<Codestream> from_device = encoder.submit(image, metadata...);
        std::future<Codestream> from_host = encoder.submit(picture.view(), metadata...);
        all.insert(all.end(), {from_device.get(), from_host.get(), encoder.encode(picture.view(), metadata...)});
        EXPECT_EQ(all.size(), 7U);
        for (const Codestream& other : all) EXPECT_EQ(copy_of(other.bytes()), wanted);

        std::array<VectorSink, 3> sinks;
        EXPECT_EQ(encoder.encode(image, sinks[0], metadata...).bytes, wanted.size());
        EXPECT_EQ(encoder.encode(picture.view(), sinks[1], metadata...).bytes, wanted.size());
        EXPECT_EQ(encoder.encode(rgb_shape, read, sinks[2], metadata...).bytes, wanted.size());
        for (const VectorSink& sink : sinks) EXPECT_EQ(sink.bytes, wanted);
        return wanted;
    };
    EXPECT_EQ(info_of(encode_every_way()).metadata.xmp, "");
    EXPECT_EQ(info_of(encode_every_way(Metadata{.xmp = "<x/>"})).metadata.xmp, "<x/>");

    const std::vector<StageTime> stages = encoder.profile(image);
    ASSERT_FALSE(stages.empty());
    const StageTime nothing{.name = "", .seconds = 0};
    for (const StageTime& stage : stages) EXPECT_TRUE(stage.name != nothing.name && stage.seconds >= nothing.seconds);
}

TEST(ReleasedEncoder, TakesFramesAndComments) {
    const HostImage picture = ramp();
    const ByteVector frame = bytes_of(picture);
    const FrameLayout layout = layout_of(rgb_shape);
    const VectorSource source(frame);
    Encoder encoder(device());
    EXPECT_EQ(frame_shape(layout), rgb_shape);
    EXPECT_EQ(decoded(encoder.submit(frame, layout).get().bytes()), samples(picture));

    VectorSink sink;
    encoder.encode(frame_shape(layout), row_reader(source, layout), sink, {}, "note");
    for (const ByteVector& file : {sink.bytes, copy_of(encoder.submit(frame, layout, "note").get().bytes()),
                                   copy_of(encoder.submit(picture.view(), {}, "note").get().bytes())}) {
        EXPECT_EQ(std::ranges::count(info_of(file).comments, "note"), 1);
        EXPECT_EQ(decoded(file), samples(picture));
    }
}

TEST(ReleasedEncoder, StaysUsableAfterAnErrorAndFinishesItsFrames) {
    const ByteVector too_large{200};
    const HostImage picture = ramp(grey_shape);
    std::future<Codestream> pending;
    {
        Encoder encoder(device());
        EXPECT_EQ(failure_of([&] { return encoder.encode(view(too_large, {1}, 1, 4)); }), ErrorKind::argument);
        pending = encoder.submit(picture.view());
    }
    EXPECT_EQ(decoded(pending.get().bytes()), samples(picture));
}

TEST(ReleasedEncoder, WritesBareLosslessHtByDefault) {
    const FileInfo info = info_of(Encoder(device()).encode(ramp().view()).bytes());
    EXPECT_EQ(std::tuple(info.container, info.coder, info.order, info.layers, info.tiles, info.block),
              std::tuple(Container::bare, BlockCoder::ht, Progression::rpcl, 1, 1U, Extent{64, 64}));
    EXPECT_TRUE(info.reversible && info.colour_transform && !info.tlm && !info.plt && !info.sop && !info.eph);
}

TEST(ReleasedEncoder, EveryOptionReachesTheFile) {
    const EncodeOptions options{.coder = BlockCoder::mq,
                                .quality = std::nullopt,
                                .step = std::nullopt,
                                .bytes = std::nullopt,
                                .bpp = {12, lossless_bpp},
                                .psnr = std::nullopt,
                                .layers = 1,
                                .levels = 1,
                                .block = {16, 8},
                                .style = BlockStyle{.bypass = true,
                                                    .reset = true,
                                                    .terminate_each_pass = true,
                                                    .causal = true,
                                                    .predictable_termination = true,
                                                    .segmentation_symbols = true},
                                .tile = Extent{16, 32},
                                .precincts = {{16, 16}, {32, 32}},
                                .order = Progression::rlcp,
                                .tile_parts = TileParts::resolution,
                                .colour_transform = false,
                                .container = Container::jp2,
                                .tlm = true,
                                .plt = true,
                                .sop = true,
                                .eph = true,
                                .profile = "",
                                .fps = std::nullopt,
                                .verify = true,
                                .frames_in_flight = 2};
    validate(options);
    EXPECT_NE(options.style, BlockStyle());
    const Metadata metadata{.colour_space = ColourSpace::rgb, .resolution = Resolution{1000, 2000}, .xmp = "<x/>"};
    const Codestream coded = Encoder(device(), options).encode(ramp().view(), metadata);
    const EncodeReport report{.bytes = coded.size(), .psnr = INFINITY, .warnings = {}};
    EXPECT_EQ(std::tie(coded.report.bytes, coded.report.psnr, coded.report.warnings),
              std::tie(report.bytes, report.psnr, report.warnings));
    EXPECT_EQ(decoded(coded.bytes()), samples(ramp()));
    EXPECT_GT(peak_error(samples(Decoder(device(), {.layers = 1}).decode(coded.bytes())), samples(ramp())), 0);

    const std::vector channels(
        3, ComponentInfo{.extent = size, .bits = 8, .is_signed = false, .subsampling = {1, 1}, .is_float = false});
    const FileInfo wanted{.container = Container::jp2,
                          .bytes = coded.size(),
                          .extent = size,
                          .origin = {},
                          .components = channels,
                          .channels = channels,
                          .palette_entries = 0,
                          .colour_space = "sRGB",
                          .metadata = metadata,
                          .brand = "jp2 ",
                          .boxes = {BoxInfo{.type = "jP  ", .offset = 0, .bytes = 12, .depth = 0, .text = ""}},
                          .capabilities = 0,
                          .tile = {16, 32},
                          .tiles = 2,
                          .coder = BlockCoder::mq,
                          .reversible = true,
                          .colour_transform = false,
                          .levels = 1,
                          .layers = 2,
                          .order = Progression::rlcp,
                          .block = {16, 8},
                          .block_style = 63,
                          .sop = true,
                          .eph = true,
                          .tlm = true,
                          .plt = true,
                          .tile_parts = 4,
                          .precincts = options.precincts,
                          .comments = {},
                          .warnings = {}};
    const auto picture_fields = [](const FileInfo& of) {
        return std::tie(of.container, of.bytes, of.extent, of.origin, of.components, of.channels, of.palette_entries,
                        of.colour_space, of.metadata, of.brand, of.warnings);
    };
    const auto coding_fields = [](const FileInfo& of) {
        return std::tie(of.capabilities, of.tile, of.tiles, of.coder, of.reversible, of.colour_transform, of.levels,
                        of.layers, of.order, of.block, of.block_style, of.sop, of.eph, of.tlm, of.plt, of.tile_parts,
                        of.precincts);
    };
    const auto box_fields = [](const BoxInfo& of) { return std::tie(of.type, of.offset, of.bytes, of.depth, of.text); };
    const FileInfo info = info_of(coded.bytes());
    EXPECT_EQ(picture_fields(info), picture_fields(wanted));
    EXPECT_EQ(coding_fields(info), coding_fields(wanted));
    EXPECT_EQ(box_fields(info.boxes.at(0)), box_fields(wanted.boxes[0]));
}

TEST(ReleasedEncoder, Names) {
    using enum Progression;
    std::string orders;
    for (const Progression order : {lrcp, rlcp, rpcl, pcrl, cprl}) orders.append(to_string(order)).append(" ");
    EXPECT_EQ(orders, "LRCP RLCP RPCL PCRL CPRL ");
    EXPECT_TRUE(all_differ(to_string(Container::bare), to_string(Container::jph), to_string(Container::jp2)));
    EXPECT_TRUE(all_differ(to_string(BlockCoder::ht), to_string(BlockCoder::mq), to_string(BlockCoder::mixed)));
    EXPECT_TRUE(all_differ(TileParts::tile, TileParts::resolution, TileParts::layer, TileParts::component));

    for (const char* name : {"dci-2k", "dci-4k", "imf-2k", "imf-4k", "imf-8k", "imf-2k-lossless", "imf-4k-lossless",
                             "imf-8k-lossless", "dicom-lossless", "dicom-rpcl", "archive", "iiif"}) {
        EXPECT_EQ(std::ranges::count(profile_names(), name), 1) << name;
        EXPECT_EQ(profile_options(name).profile, name);
    }
    EXPECT_EQ(failure_of([] { return profile_options("none such"); }), ErrorKind::argument);
    EXPECT_EQ(failure_of([] { validate(EncodeOptions{.quality = 50, .step = 0.1}); }), ErrorKind::argument);
}

TEST(ReleasedEncoder, MeetsItsTargets) {
    const HostImage picture = ramp();
    const auto encode = [&](const EncodeOptions& options) { return Encoder(device(), options).encode(picture.view()); };
    EXPECT_LT(encode({.quality = 20}).size(), encode({.quality = 95}).size());
    EXPECT_LE(peak_error(decoded(encode({.step = 1.0 / 256}).bytes()), samples(picture)), 4);
    EXPECT_LE(encode({.bytes = 400}).size(), 400U);
    EXPECT_LE(encode({.bpp = {4}}).size(), size.pixels() / 2);
    EXPECT_GE(encode({.psnr = 35}).report.psnr.value_or(0), 35);
    EXPECT_EQ(info_of(encode({.coder = BlockCoder::mq, .layers = 2}).bytes()).layers, 2);
}

TEST(ReleasedEncoder, TranscodingKeepsTheSamples) {
    const Codestream ht = Encoder(device(), {.quality = 80}).encode(ramp().view());
    VectorSink part1, back;
    const TranscodeOptions options{.coder = BlockCoder::mq, .in_boxes = false, .limits = {}};
    EXPECT_EQ(transcode(device(), MemorySource(ht.bytes()), part1, options), std::vector<std::string>());
    transcode(device(), VectorSource(part1.bytes), back);
    const auto kind_of = [](const FileInfo& info) { return std::pair(info.coder, info.container); };
    EXPECT_EQ(kind_of(info_of(part1.bytes)), std::pair(BlockCoder::mq, Container::bare));
    EXPECT_EQ(kind_of(info_of(back.bytes)), std::pair(BlockCoder::ht, Container::jph));
    EXPECT_EQ(decoded(part1.bytes), decoded(ht.bytes()));
    EXPECT_EQ(decoded(back.bytes), decoded(ht.bytes()));
}

}  // namespace
}  // namespace released
