#include <thread>

#include "engine/engine.hpp"

namespace pelwave::test {
namespace {

Box random_box(const Extent& picture, int most_side, Random& random) {
    Box box{random.size(0, static_cast<int>(picture.width) - 8), random.size(0, static_cast<int>(picture.height) - 8)};
    box.width = random.size(8, std::min(most_side, static_cast<int>(picture.width - box.x)));
    box.height = random.size(8, std::min(most_side, static_cast<int>(picture.height - box.y)));
    return box;
}

TEST(Readers, GiveEachRequestWhatADecoderOfItsOwnWould) {
    NEEDS_PROGRAM("opj_compress");
    const HostImage picture = drawn({200, 150}, 3, Content::noise);
    Random random(51);
    Decoder decoder(device());
    for (const char* flags :
         {"-p PCRL -c [32,32]", "-p RPCL -c [32,32] -PLT -t 64,80 -TLM -TP R -d 3,5", "-t 64,80", ""}) {
        SCOPED_TRACE(flags);
        const ByteString bytes = openjpeg_stream(picture.view(), std::string("-n 3 -b 8,8 -r 40,9,1 ") + flags);
        const Reader reader(std::make_shared<RemoteSource>(bytes));
        std::vector<DecodeRequest> requests;
        std::vector<HostImage> expected;
        for (int round = 0; round < 24; ++round) {
            DecodeOptions options{.reduce = round % 2, .region = random_box({200, 150}, 60, random)};
            if (round % 3 == 0) options.layers = 2;
            if (round % 8 == 1) options.components = {2, 0};
            if (round % 4 == 2) options.colours = Colours::srgb;
            requests.push_back({reader, selection_of(options)});
            expected.push_back(download(Decoder(device(), options).decode(bytes)));
        }
        const std::vector<DecodeResult> batch = decoder.run_batch(requests);
        std::vector<std::jthread> threads;
        for (std::size_t index = 0; index < requests.size(); ++index) {
            EXPECT_TRUE(shows(batch[index], expected[index].view())) << index;
            threads.emplace_back([&, index] {
                EXPECT_TRUE(shows(decoder.run(requests[index]), expected[index].view())) << index;
                EXPECT_TRUE(shows(decoder.submit(requests[index]).get(), expected[index].view())) << index;
            });
        }
    }
}

TEST(Readers, RefuseBadFilesWhenTheyOpenAndDescribeGoodOnes) {
    EXPECT_TRUE(fails(ErrorKind::unsupported, "not JPEG 2000", [] { Reader(as_byte_span("a text")); }));
    EXPECT_TRUE(fails(ErrorKind::file, "cannot open", [] { Reader(fs::path("/no/such/file.jp2")); }));
    const ByteString bytes = our_stream(drawn({96, 64}).view(), {.levels = 2, .tile = Extent{32, 32}});
    const Reader reader(bytes);
    EXPECT_EQ(reader.header().tiles, 6U);
    EXPECT_EQ(reader.info({.reduce = 1, .region = Box{0, 0, 40, 20}}).extent, (Extent{20, 10}));
    EXPECT_TRUE(fails(ErrorKind::argument, "0 to 32", [&] { (void)reader.info({.reduce = -1}); }));
}

TEST(Readers, TakeAtMostFourReadsForAWindowInOneTileWithTlm) {
    const HostImage picture = drawn({1024, 1024}, 3, Content::noise);
    const Box box{530, 800, 100, 100};
    for (const EncodeOptions& options : {EncodeOptions{.levels = 2, .tile = Extent{256, 256}, .tlm = true},
                                         {.levels = 2,
                                         .tile = Extent{256, 256},
                                         .precincts = {{64, 64}},
                                         .tile_parts = TileParts::resolution,
                                         .container = Container::jph,
                                         .tlm = true,
                                         .plt = true}}) {
        const ByteString bytes = our_stream(picture.view(), options);
        const auto source = std::make_shared<RemoteSource>(bytes);
        const Reader reader(source);
        Decoder decoder(device());
        EXPECT_EQ(reader.info({.region = box}).extent, (Extent{100, 100}));
        EXPECT_TRUE(shows(decoder.run(window_of(reader, box)), picture.view().crop(box)));
        EXPECT_LE(source->reads, 4);
        EXPECT_LT(source->bytes_read, bytes.size() / 8);
        const int before = source->reads;
        EXPECT_TRUE(shows(decoder.run(window_of(reader, {300, 300, 9, 9})), picture.view().crop({300, 300, 9, 9})));
        EXPECT_EQ(source->reads, before + 1);
    }
}

TEST(Readers, CanLeaveLaterTilesUnreadUntilASecondRequest) {
    const HostImage picture = drawn({512, 512}, 1, Content::noise);
    const Box early{70, 0, 80, 20}, late{400, 450, 80, 20};
    Decoder decoder(device());
    for (const TileParts parts : {TileParts::tile, TileParts::resolution}) {
        const ByteString bytes = our_stream(picture.view(), {.levels = 2, .tile = Extent{64, 64}, .tile_parts = parts});
        const auto reads_for = [&](bool skips) {
            const auto source = std::make_shared<RemoteSource>(bytes);
            const Reader reader(source, {.read_ahead_bytes = 256, .skip_later_tiles = skips});
            const DecodeResult first = decoder.run(window_of(reader, early));
            EXPECT_TRUE(shows(first, picture.view().crop(early)));
            EXPECT_EQ(first.warnings, std::vector<std::string>());
            const int reads = source->reads;
            EXPECT_TRUE(shows(decoder.run(window_of(reader, late)), picture.view().crop(late)));
            return reads;
        };
        EXPECT_EQ(reads_for(true) < reads_for(false) / 4, parts == TileParts::tile);
    }
}

TEST(Readers, KeepTheIndexesThatTheyLearn) {
    const HostImage picture = drawn({1024, 1024}, 1, Content::noise);
    Decoder decoder(device());
    const auto share_of_second = [&](const EncodeOptions& options, const Box& second) {
        const ByteString bytes = our_stream(picture.view(), options);
        const auto source = std::make_shared<LocalSource>(bytes);
        const Reader reader(source);
        const auto bytes_for = [&](const Box& box) {
            const std::uint64_t before = source->counted.bytes_read;
            EXPECT_TRUE(shows(decoder.run(window_of(reader, box)), picture.view().crop(box)));
            return static_cast<double>(source->counted.bytes_read - before);
        };
        const double first = bytes_for({1000, 1000, 16, 16});
        return bytes_for(second) / first;
    };
    // Tile-parts without TLM, packets without PLT, and the headers of a tile's few large packets.
    EXPECT_LT(share_of_second({.levels = 2, .block = {16, 16}, .tile = Extent{64, 64}}, {520, 520, 16, 16}), 0.2);
    EXPECT_LT(share_of_second({.levels = 2, .block = {16, 16}, .precincts = {{64, 64}}}, {520, 520, 16, 16}), 0.2);
    EXPECT_LT(share_of_second({.levels = 2, .block = {8, 8}}, {520, 520, 16, 16}), 0.5);
}

TEST(Windows, OfABatchReadTheirCommonBlocksOnceAndNoOthers) {
    const HostImage picture = drawn({512, 512}, 1, Content::noise);
    const ByteString bytes = our_stream(picture.view(), {.levels = 2, .block = {16, 16}});
    Decoder decoder(staging_device());
    const auto share_read = [&](const std::vector<Box>& boxes) {
        const auto source = std::make_shared<LocalSource>(bytes);
        const Reader reader(source);
        std::vector<DecodeRequest> requests;
        std::vector<HostImage> targets;
        for (const Box& box : boxes) {
            targets.emplace_back(Shape{{box.width, box.height}, picture.shape().format});
            requests.emplace_back(window_of(reader, box)).target = targets.back().view();
        }
        for (const DecodeResult& result : decoder.run_batch(requests)) result.throw_if_failed();
        for (std::size_t index = 0; index < boxes.size(); ++index)
            EXPECT_TRUE(agree(picture.view().crop(boxes[index]), targets[index].view())) << index;
        return static_cast<double>(source->counted.bytes_read) / static_cast<double>(bytes.size());
    };
    Random random(52);
    std::vector<Box> many(300);
    std::ranges::generate(many, [&] { return random_box({512, 512}, 100, random); });
    EXPECT_LT(share_read(many), 1.1);
    // Their bounds are a fifth of the picture.
    EXPECT_LT(share_read({{4, 4, 20, 20}, {204, 204, 20, 20}}), 0.08);
}

TEST(Windows, FailAloneWhereTheyMeetDamageOrMakeNoSense) {
    const HostImage picture = drawn({128, 64}, 1, Content::noise);
    ByteString bytes = our_stream(picture.view(), {.levels = 1, .tile = Extent{64, 64}});
    // The last block's length of its MEL and VLC bytes becomes impossible.
    std::fill_n(bytes.end() - 4, 2, 0xFF);
    const Reader reader(bytes);
    const HostImage wrong_size({{3, 3}, picture.shape().format});
    const std::vector<DecodeRequest> requests{window_of(reader, {0, 0, 30, 30}),
                                              window_of(reader, {90, 30, 30, 30}),
                                              window_of(reader, {128, 0, 5, 5}),
                                              window_of(reader, {20, 50, 30, 30}),
                                              {reader, Selection{.region = Box{5, 5, 9, 9}}, wrong_size.view()}};
    const std::vector<DecodeResult> results = Decoder(device()).run_batch(requests);
    EXPECT_TRUE(shows(results[0], picture.view().crop({0, 0, 30, 30})));
    EXPECT_TRUE(results[0].warnings.empty());
    EXPECT_TRUE(has_error(results[1], ErrorKind::corrupt, "code-block at byte"));
    EXPECT_TRUE(has_error(results[2], ErrorKind::argument, "outside the picture"));
    EXPECT_TRUE(shows(results[3], picture.view().crop({20, 50, 30, 14})));
    EXPECT_EQ(results[3].warnings.size(), 1U);
    EXPECT_TRUE(has_error(results[4], ErrorKind::argument, "the target is 3x3"));
}

}  // namespace
}  // namespace pelwave::test
