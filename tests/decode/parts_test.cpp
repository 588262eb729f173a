#include "decoding.hpp"

#include "codec/decode/decode_plan.hpp"

namespace pelwave::test {
namespace {

using detail::Rect;

/// What a region takes of the planes of a whole decode.
Planes cropped(const Planes& whole, const FileInfo& file, const DecodeOptions& options, const Box& box) {
    const auto at = [](std::size_t x, std::size_t y, Extent size) {
        return Rect{static_cast<std::int64_t>(x), static_cast<std::int64_t>(y),
                    static_cast<std::int64_t>(x + size.width), static_cast<std::int64_t>(y + size.height)};
    };
    Planes parts;
    for (const int c : options.components) {
        const Extent spacing = options.colours == Colours::srgb ? Extent{1, 1} : file.channels[c].subsampling;
        const auto own = [&](const Rect& area) {
            return area.subsampled(spacing.width, spacing.height).band(options.reduce);
        };
        const Rect all = own(at(file.origin.x, file.origin.y, file.extent));
        const Rect part = own(at(file.origin.x + box.x, file.origin.y + box.y, {box.width, box.height}));
        if (part.empty()) return {};
        parts.push_back(make_picture({part.extent(), whole[c].shape().format}, [&](auto x, auto y, int) {
            return whole[c].view().sample(part.x0 - all.x0 + x, part.y0 - all.y0 + y);
        }));
    }
    return parts;
}

void expect_parts_of_whole(const Source& source, DecodeOptions options, Random& random, int rounds,
                           const Device& on = device()) {
    const FileInfo file = inspect(source);
    const Planes whole = decode_planes(source, options, on);
    for (int round = 0; round < rounds; ++round) {
        Box box{random.size(0, file.extent.width - 1), random.size(0, file.extent.height - 1)};
        box.width = random.size(1, std::min<int>(file.extent.width - box.x, 70));
        box.height = random.size(1, std::min<int>(file.extent.height - box.y, 70));
        options.region = box;
        options.components.clear();
        const bool keeps_all = random.one_in(2);
        for (int c = 0; c < std::ssize(whole); ++c) {
            if (keeps_all || random.one_in(2)) options.components.push_back(c);
        }
        if (options.components.empty()) options.components = {0};
        if (random.one_in(4)) std::ranges::reverse(options.components);
        SCOPED_TRACE(fmt::format("{},{},{},{} reduced {}", box.x, box.y, box.width, box.height, options.reduce));
        if (const Planes expected = cropped(whole, file, options, box); expected.empty()) {
            EXPECT_TRUE(fails(ErrorKind::argument, "has no sample", [&] { decode_planes(source, options, on); }));
        } else {
            Planes part;
            EXPECT_NO_THROW(part = decode_planes(source, options, on));
            EXPECT_TRUE(all_agree(expected, part));
        }
    }
}

HostImage from_strips(const Device& on, const Source& source, const DecodeOptions& options, int& strips) {
    HostImage picture(decoded_shape(decoded_info(source, options)));
    std::size_t filled = 0;
    Decoder(on, options).decode_strips(source, [&](const std::vector<HostView>& rows) {
        const std::size_t bytes = rows.at(0).shape().packed_bytes();
        ASSERT_LE(filled + bytes, picture.bytes().size());
        std::copy_n(rows[0].row(0), bytes, picture.bytes().data() + filled);
        filled += bytes;
        ++strips;
    });
    EXPECT_EQ(filled, picture.bytes().size());
    return picture;
}

TEST(DecodeKernels, AWindowStaysWithinItsOwnBands) {
    Random random(41);
    for (const EncodeOptions& options :
         {EncodeOptions{.levels = 2, .block = {4, 4}}, {.quality = 90, .levels = 2, .block = {4, 4}}}) {
        const ByteString bytes = our_stream(drawn({29, 22}).view(), options);
        expect_parts_of_whole(MemorySource(bytes), {}, random, rounds(10, 2));
        if (device().teamwork() != Teamwork::local_memory && options.quality) {
            expect_parts_of_whole(MemorySource(bytes), {}, random, rounds(10, 1), device(Teamwork::local_memory));
        }
    }
}

TEST(Parts, OfConformanceStreamsAreThoseOfTheWholeDecode) {
    NEEDS_SHARED();
    Random random(42);
    for (const char* name :
         {"part1/p0_02.j2k", "part1/p0_03.j2k", "part1/p0_04.j2k", "part1/p0_06.j2k", "part1/p0_10.j2k",
          "part1/p0_13.j2k", "part1/p1_03.j2k", "part1/p1_05.j2k", "part1/p1_06.j2k", "part1/p1_07.j2k",
          "ht/ds0_hm_06_b18.j2k", "ht/ds0_ht_03_b14.j2k", "ht/ds1_ht_05_b11.j2k", "jp2/file9.jp2"}) {
        SCOPED_TRACE(name);
        const FileSource source(shared("data/conformance") / name);
        expect_parts_of_whole(source, {}, random, 4);
        if (inspect(source).extent.pixels() > 1) expect_parts_of_whole(source, {.reduce = 1, .layers = 2}, random, 4);
    }
    const FileSource subsampled(shared("data/conformance/jp2/file3.jp2"));
    for (const int reduce : {0, 2})
        expect_parts_of_whole(subsampled, {.reduce = reduce, .colours = Colours::srgb}, random, 6);
}

TEST(Parts, AreTheSameWithAndWithoutIndicesInEveryOrder) {
    NEEDS_PROGRAM("opj_compress");
    Random random(43);
    // Half of it is flat, so that some precincts have no block in the first layers or in any.
    const HostImage noise = drawn({200, 150}, 3, Content::noise);
    const HostImage picture =
        make_picture(noise.shape(), [&](auto x, auto y, int c) { return x < 100 ? 9 : noise.view().sample(x, y, c); });
    for (const char* order : {"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"}) {
        for (const char* more : {"", "-PLT -SOP -EPH", "-t 64,80 -TLM -PLT -TP R -d 3,5"}) {
            SCOPED_TRACE(std::string(order) + more);
            const ByteString bytes =
                openjpeg_stream(picture.view(), fmt::format("-n 3 -b 8,8 -c [32,32] -r 40,9,1 -p {} {}", order, more));
            expect_parts_of_whole(MemorySource(bytes), {.reduce = random.small(0, 2), .layers = random.small(1, 3)},
                                  random, 4);
        }
    }
}

TEST(Parts, ReadLittleMoreThanTheirBlocks) {
    NEEDS_PROGRAM("opj_compress");
    const HostImage picture = drawn({1024, 1024}, 1, Content::noise);
    const auto share_read = [&](const std::string& flags, const DecodeOptions& options) {
        const ByteString bytes = openjpeg_stream(picture.view(), "-n 4 -b 16,16 " + flags);
        const CountingSource source(bytes);
        Decoder(device(), options).decode(source);
        return static_cast<double>(source.bytes_read) / static_cast<double>(bytes.size());
    };
    const Box corner{960, 960, 64, 64};
    EXPECT_LT(share_read("-p PCRL -c [64,64] -PLT", {.region = corner}), 0.04);
    EXPECT_GT(share_read("-p PCRL -c [64,64]", {.region = corner}), 0.2);
    EXPECT_LT(share_read("-t 64,64 -TLM", {.region = corner}), 0.02);
    EXPECT_LT(share_read("-p RPCL", {.reduce = 3}), 0.03);
    EXPECT_LT(share_read("-r 50,1", {.layers = 1}), 0.03);
}

TEST(Parts, AFalseIndexOfTilesIsPassedOver) {
    const HostImage picture = drawn({96, 64});
    ByteString bytes = our_stream(picture.view(), {.levels = 2, .tile = Extent{32, 32}, .tlm = true});
    const ByteString tlm = from_hex("ff55");
    ++std::search(bytes.begin(), bytes.end(), tlm.begin(), tlm.end())[11];
    const Box box{70, 40, 9, 9};
    EXPECT_TRUE(agree(picture.view().crop(box), download(Decoder(device(), {.region = box}).decode(bytes)).view()));
}

TEST(Parts, ThatDoNotExistAreNamed) {
    const ByteString bytes = stream_without_blocks([](auto&) {});
    const auto refused = [&](const std::string& words, const DecodeOptions& options) {
        return fails(ErrorKind::argument, words, [&] { decoded_info(MemorySource(bytes), options); });
    };
    EXPECT_TRUE(refused("2 times at most", {.reduce = 3}));
    EXPECT_TRUE(refused("0 to 32", {.reduce = -1}));
    EXPECT_TRUE(refused("outside the picture of 64x64", {.region = Box{64, 0, 1, 1}}));
    EXPECT_TRUE(refused("no sample", {.reduce = 1, .region = Box{1, 1, 1, 1}}));
    EXPECT_TRUE(refused("1 or more", {.layers = 0}));
    EXPECT_TRUE(refused("no component 3", {.components = {3}}));
    EXPECT_TRUE(refused("twice", {.components = {1, 1}}));
    const FileInfo cut = decoded_info(MemorySource(bytes), {.region = Box{60, 0, SIZE_MAX, 5}});
    EXPECT_EQ(cut.extent, (Extent{4, 5}));
    EXPECT_EQ(cut.warnings.size(), 1U);
}

TEST(Pieces, OfAPicturePastTheBudgetMakeTheWhole) {
    NEEDS_PROGRAM("opj_compress");
    const HostImage picture = drawn({700, 500});
    constexpr std::uint64_t budget = 900'000;
    for (const ByteString& bytes : {our_stream(picture.view(), {.quality = 90, .levels = 3, .block = {16, 16}}),
                                    openjpeg_stream(picture.view(), "-n 3 -b 16,16 -t 150,90 -d 5,3 -r 20,1")}) {
        const HostImage whole = download(Decoder(device()).decode(bytes));
        const Device small = open_device({.memory_budget = budget});
        int strips = 0;
        EXPECT_TRUE(agree(whole.view(), from_strips(small, CountingSource(bytes), {}, strips).view()));
        EXPECT_GT(strips, 2);
        const HostImage target(whole.shape());
        Decoder(small).decode(bytes, target.view().upside_down());
        EXPECT_TRUE(agree(whole.view(), target.view().upside_down()));
        EXPECT_LE(small.memory_use().most_held, budget);

        const Image tiled = Decoder(open_device({.limits = {.allocation_bytes = 400'000}})).decode(bytes);
        EXPECT_GT(tiled.tiles().size(), 1U);
        EXPECT_TRUE(agree(whole.view(), download(tiled).view()));
    }
}

TEST(Pieces, ThatCannotFitSayWhatTheyNeed) {
    const ByteString bytes = our_stream(drawn({300, 200}).view());
    const HostImage target({{300, 200}, Format(SampleType::u8, 3)});
    EXPECT_TRUE(fails(ErrorKind::memory, "of 20000 are available",
                      [&] { Decoder(open_device({.memory_budget = 20'000})).decode(bytes, target.view()); }));
}

TEST(Pieces, OfAThumbnailFollowTheOutput) {
    using namespace detail;
    for (const Progression order : {Progression::lrcp, Progression::pcrl}) {
        ByteString bytes = stream_without_blocks([&](Parameters& p) {
            p.size.area = p.size.first_tile = {0, 0, 200'000, 100'000};
            p.defaults.order = order;
            p.defaults.layers = 4;
            for (ComponentParameters& component : p.defaults.components) component.coding.levels = 10;
        });
        // As OpenJPEG writes a flat picture: packets that are not empty, but bring no block. The tile-part has no
        // length.
        bytes[bytes.size() - 7] = 0;
        bytes.insert(bytes.end() - 2, 40, 0x80);
        const DecodeOptions options{.reduce = 10};
        const MemorySource source(bytes);
        OpenFile file(source, {});
        OpenRequest request(file, selection_of(options));
        PacketPlans plans(1);
        request.plan_packets(plans);
        EXPECT_EQ(request.packet_plan()->layout().block_count(), 3U * 4 * 2);
        const HostImage thumbnail = download(Decoder(open_device({.memory_budget = 1'000'000}), options).decode(bytes));
        EXPECT_EQ(thumbnail.shape().extent, (Extent{196, 98}));
        EXPECT_EQ(thumbnail.view().sample(195, 97, 2), 128);
    }
}

TEST(Pieces, MayHoldNoSampleOfACoarseComponent) {
    const ByteString bytes = stream_without_blocks([](detail::Parameters& p) {
        p.size.area = p.size.first_tile = {0, 0, 3000, 600};
        p.size.components[1].dx = p.size.components[1].dy = 255;
    });
    std::array<std::size_t, 3> rows{};
    Decoder(open_device({.memory_budget = 600'000}), {.planar = true, .components = {1, 0}})
        .decode_strips(MemorySource(bytes), [&](const std::vector<HostView>& strip) {
            for (std::size_t c = 0; c < strip.size(); ++c) rows.at(c) += strip[c].shape().extent.height;
        });
    EXPECT_EQ(rows, (std::array<std::size_t, 3>{3, 600, 0}));
}

TEST(Batches, HoldPicturesOfAnyKindsAndNameABadOne) {
    NEEDS_PROGRAM("opj_compress");
    std::vector<ByteString> files;
    for (std::size_t i = 0; i < 30; ++i) {
        const HostImage picture = drawn({40 + i / 10, 33}, i % 5 == 0 ? 3 : 1, static_cast<Content>(i % content_count));
        files.push_back(i % 7 == 0 ? openjpeg_stream(picture.view(), "-n 3 -I")
                                   : our_stream(picture.view(), {.levels = 2}));
    }
    const std::vector<ByteSpan> spans(files.begin(), files.end());
    for (const Device& on : {device(), open_device({.memory_budget = 500'000})}) {
        Decoder decoder(on);
        const std::vector<Image> images = decoder.decode_batch(spans);
        ASSERT_EQ(images.size(), files.size());
        for (std::size_t i = 0; i < files.size(); ++i) {
            EXPECT_TRUE(agree(download(Decoder(device()).decode(files[i])).view(), download(images[i]).view())) << i;
        }
        const std::vector<ByteSpan> bad{spans[0], spans[1], spans[2].first(90), spans[3]};
        EXPECT_TRUE(fails(ErrorKind::cut_short, "picture 2 of the batch", [&] { decoder.decode_batch(bad); }));
    }
}

TEST(Batches, AndTilesShareTheirLaunches) {
    using namespace detail;
    const ByteString bytes = stream_without_blocks([](auto&) {});
    const MemorySource source(bytes);
    OpenFile file(source, {});
    OpenRequest request(file, {.components = {0}});
    PacketPlans plans(1);
    request.plan_packets(plans);
    const OutputJob output{request.window().windows, {request.selection.area}, {{{.row_step = 64}}}};
    const WindowJob job{request.packet_plan(), request.window(), request.selection.recipe, {1, 1}, {output}};
    RecentTable table;
    Workspace workspace(device().state());
    EXPECT_EQ(DecodePlan(workspace, std::vector(50, job), table).levels().launches(), 2U);
}

}  // namespace
}  // namespace pelwave::test
