#include <thread>

#include "engine/engine.hpp"

namespace pelwave::test {
namespace {

const Shape small_shape{{37, 20}, rgb_bytes};

TEST(Requests, ToDecodeHaveTheirOwnTargetsWarningsAndErrors) {
    std::vector<HostImage> pictures;
    std::vector<ByteString> files;
    files.reserve(7);
    for (unsigned seed = 0; seed < 7; ++seed)
        files.push_back(encoded(pictures.emplace_back(grainy_picture(small_shape, seed)).view(), {.levels = 2}));
    files[1].resize(files[1].size() + 2);
    std::fill_n(files[2].end() - 4, 2, 0xFF);
    for (const Device& on : {device(), staging_device()}) {
        const Image image(on, small_shape, {.storage = Storage::buffer});
        const HostImage view(small_shape);
        CollectingSink sink;
        FullSink full;
        const FrameLayout layout = layout_of(small_shape);
        const std::vector<DecodeTarget> targets{NewImage(),
                                                image,
                                                NewImage(),
                                                view.view().upside_down(),
                                                StoredOutput{layout, {}, &full},
                                                StoredOutput{layout, {}, &sink},
                                                NewPlanes()};
        std::vector<DecodeRequest> requests;
        requests.reserve(files.size());
        for (const ByteString& file : files) requests.push_back({Reader(file), {}, targets[requests.size()]});
        const std::vector<DecodeResult> results = Decoder(on).run_batch(requests);
        EXPECT_TRUE(shows(results[0], pictures[0].view()));
        EXPECT_TRUE(results[0].warnings.empty());
        EXPECT_TRUE(agree(pictures[1].view(), download(image).view()));
        EXPECT_EQ(results[1].warnings.size(), 1U);
        EXPECT_TRUE(has_error(results[2], ErrorKind::corrupt, "code-block"));
        EXPECT_TRUE(agree(pictures[3].view(), view.view().upside_down()));
        EXPECT_TRUE(has_error(results[4], ErrorKind::file, "disk is full"));
        EXPECT_TRUE(agree(pictures[5].view(), layout.plane(sink.bytes)));
        ASSERT_EQ(results[6].planes.size(), 3U);
        EXPECT_EQ(download(results[6].planes[2]).view().sample(9, 7), pictures[6].view().sample(9, 7, 2));
    }
}

TEST(Requests, ToEncodeHaveTheirOwnSourcesCommentsAndErrors) {
    const Shape shape{{37, 20}, Format::integer(12)};
    const HostImage good = grainy_picture(shape);
    const HostImage bad = make_picture({shape.extent, Format(SampleType::u16)}, [](auto...) { return 5000; });
    const ByteString expected = encoded(good.view(), {.levels = 2});
    FrameLayout layout = layout_of(shape);
    layout.big_endian = true;
    ByteString swapped(layout.bytes() + 3);
    for (std::size_t at = 0; at < layout.bytes(); ++at)
        swapped[3 + at] = static_cast<std::uint8_t>(good.bytes()[at ^ 1]);
    const LocalSource local(swapped);
    const RemoteSource remote(swapped);
    for (const Device& on : {device(), staging_device()}) {
        CollectingSink sink;
        FullSink full;
        const std::vector<EncodeRequest> requests{{good.view()},
                                                  {upload(on, good.view())},
                                                  {StoredInput{layout, {}, &local, 3}},
                                                  {StoredInput{layout, {}, &remote, 3}},
                                                  {good.view(), {}, "its own"},
                                                  {bad.view().as(shape.format)},
                                                  {good.view(), {}, {}, &full},
                                                  {good.view(), {}, {}, &sink},
                                                  {StoredInput{layout, {}, &local, 4}}};
        const std::vector<EncodeResult> results = Encoder(on, {.levels = 2}).run_batch(requests);
        for (std::size_t index = 0; index < 4; ++index)
            EXPECT_TRUE(std::ranges::equal(results[index].codestream.bytes(), expected)) << index;
        EXPECT_EQ(inspect(MemorySource(results[4].codestream.bytes())).comments, std::vector<std::string>{"its own"});
        EXPECT_TRUE(has_error(results[5], ErrorKind::argument, "is 5000"));
        EXPECT_TRUE(has_error(results[6], ErrorKind::file, "disk is full"));
        EXPECT_EQ(sink.bytes, expected);
        EXPECT_EQ(results[7].codestream.report.bytes, expected.size());
        EXPECT_TRUE(has_error(results[8], ErrorKind::cut_short, "from byte 4 on"));
    }
}

TEST(Requests, ToTranscodeTogetherGiveTheFilesOfSingleCalls) {
    NEEDS_PROGRAM("opj_compress");
    std::vector<ByteString> files;
    for (unsigned seed = 0; seed < 9; ++seed) {
        const HostImage picture = grainy_picture({{60 + seed / 4, 50}, rgb_bytes}, seed, seed == 8 ? 0 : 0.04);
        files.push_back(openjpeg_stream(picture.view(), seed % 2 == 0 ? "-n 3" : "-n 3 -r 30,9"));
    }
    for (const Device& on : {device(), staging_device()}) {
        std::vector<CollectingSink> sinks(files.size());
        FullSink full;
        std::vector<TranscodeRequest> requests;
        requests.reserve(files.size());
        for (const ByteString& file : files) requests.push_back({Reader(file), &sinks[requests.size()]});
        requests[4].sink = &full;
        Transcoder transcoder(on);
        const std::vector<RequestResult> outcomes = transcoder.run_batch(requests);
        EXPECT_TRUE(has_error(outcomes[4], ErrorKind::file, "disk is full"));
        transcoder.submit({requests[4].reader, &sinks[4]}).get().throw_if_failed();
        std::vector<std::jthread> threads;
        for (std::size_t index = 0; index < files.size(); ++index) {
            EXPECT_TRUE(agree(decoded_picture(files[index]).view(), decoded_picture(sinks[index].bytes).view()))
                << index;
            threads.emplace_back([&, index] {
                CollectingSink alone;
                EXPECT_EQ(transcode(on, MemorySource(files[index]), alone), outcomes[index].warnings) << index;
                EXPECT_EQ(alone.bytes, sinks[index].bytes) << index;
            });
        }
        EXPECT_EQ(outcomes[1].warnings.size(), 1U);
    }
}

TEST(Requests, ReportProgressAndStopBetweenLaunches) {
    const HostImage picture = grainy_picture({{700, 500}, rgb_bytes});
    const EncodeOptions options{.levels = 2, .block = {16, 16}};
    const ByteString bytes = encoded(picture.view(), options);
    const Device small = open_device({.memory_budget = 900'000});
    const HostImage target(picture.shape());
    CollectingSink sink;
    const std::vector<std::function<RequestResult(const Control&)>> works{
        [&](const Control& control) {
            return Decoder(small).run({Reader(bytes), {}, target.view(), control});
        },
        [&](const Control& control) {
            return Encoder(small, options).run({.source = picture.view(), .control = control});
        },
        [&](const Control& control) {
            return Transcoder(small).run({Reader(bytes), &sink, control});
        }};
    for (const auto& work : works) {
        std::vector<double> shares;
        work({.on_progress = [&](double share) { shares.push_back(share); }}).throw_if_failed();
        ASSERT_GT(shares.size(), 3U);
        EXPECT_EQ(std::ranges::adjacent_find(shares, std::greater_equal()), shares.end());
        EXPECT_EQ(shares.back(), 1);

        std::stop_source stop;
        int reports = 0;
        const Control control{stop.get_token(), [&](double) { reports += stop.request_stop() ? 1 : 100; }};
        EXPECT_TRUE(has_error(work(control), ErrorKind::cancelled, "cancelled"));
        EXPECT_EQ(reports, 1);
    }
    EXPECT_TRUE(agree(picture.view(), target.view()));
}

TEST(Requests, OfACancelledBatchKeepTheResultsThatWereFinished) {
    const HostImage picture = grainy_picture(small_shape);
    const ByteString bytes = encoded(picture.view(), {.levels = 2});
    const std::vector<DecodeRequest> requests(1000, {Reader(bytes)});
    std::stop_source stop;
    double last_share = 0;
    const auto on_progress = [&](double share) {
        last_share = share;
        stop.request_stop();
    };
    const std::vector<DecodeResult> results =
        Decoder(device(), {.frames_in_flight = 1}).run_batch(requests, {stop.get_token(), on_progress});
    EXPECT_EQ(last_share, 1);
    EXPECT_TRUE(has_error(results.back(), ErrorKind::cancelled, "cancelled"));
    const auto finished = std::ranges::find_if(results, [](const DecodeResult& result) { return !result.error; });
    ASSERT_NE(finished, results.end());
    EXPECT_TRUE(shows(*finished, picture.view()));
}

TEST(Staging, MovesPicturesOfAnyPitchesBetweenTheHostAndImages) {
    Random random(53);
    for (int round = 0; round < 40; ++round) {
        const Shape shape{{random.size(1, 1500), random.size(1, 30)}, Format(SampleType::u16), random.small(1, 3)};
        const HostImage picture = make_picture(shape, Content::noise, random);
        const Image image = upload(staging_device(), picture.view(), {.storage = Storage::buffer});
        EXPECT_TRUE(agree(picture.view(), download(image).view())) << round;
        // The pixels around a part must stay as they are.
        const Box box{0, 0, (shape.extent.width + 1) / (1 + round % 2U) - (round + 1U) % 2,
                      (shape.extent.height + 1) / 2};
        const HostImage other = make_picture(shape, Content::noise, random);
        upload(other.view().crop(box), image.crop(box));
        download(image.crop(box), picture.view().crop(box));
        EXPECT_TRUE(agree(other.view().crop(box), picture.view().crop(box))) << round;
        EXPECT_TRUE(agree(picture.view(), download(image).view())) << round;
    }
}

TEST(Staging, TakesBatchesFromAndToOrdinaryAndPinnedMemory) {
    const Device& on = staging_device();
    const Shape shape{{37, 5 * 40}, rgb_bytes};
    const HostImage whole = grainy_picture(shape);
    const HostImage pinned(on, shape);
    std::ranges::copy(whole.bytes(), pinned.bytes().begin());
    for (const HostImage& source : {whole, pinned}) {
        for (const HostImage& target : {HostImage(shape), HostImage(on, shape)}) {
            std::vector<HostView> views;
            std::vector<WritableView> targets;
            for (std::size_t top = 0; top < shape.extent.height; top += 5) {
                views.push_back(source.view().crop({0, top, 37, 5}));
                targets.push_back(target.view().crop({0, top, 37, 5}));
            }
            const std::vector<Codestream> files = Encoder(on, {.levels = 2}).encode_batch(views);
            std::vector<ByteSpan> spans(files.size());
            std::ranges::transform(files, spans.begin(), &Codestream::bytes);
            Decoder(on).decode_batch(spans, targets);
            EXPECT_TRUE(agree(whole.view(), target.view()));
            EXPECT_TRUE(std::ranges::equal(spans[7], encoded(views[7], {.levels = 2})));
        }
    }
}

}  // namespace
}  // namespace pelwave::test
