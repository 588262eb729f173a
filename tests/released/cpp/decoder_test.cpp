#include <atomic>

#include <pelwave/decoder.hpp>
#include <pelwave/inspect.hpp>

#include "common.hpp"

namespace released {
namespace {

class ReleasedDecoder : public testing::Test {
protected:
    const HostImage picture_ = ramp();
    const Samples wanted_ = samples(picture_);
    const ByteVector file_ = copy_of(Encoder(device(), {.levels = 2}).encode(picture_.view()).bytes());
    const VectorSource source_{file_};
    const ByteSpan truncated_ = ByteSpan(file_).first(file_.size() - 40);
    Decoder decoder_{device()};
};

TEST_F(ReleasedDecoder, EveryWayOutGivesTheSamples) {
    Decoder first(device());
    Decoder second(std::move(first));
    decoder_ = std::move(second);
    std::future<Image> pending = decoder_.submit(file_);
    const std::vector<ByteSpan> files(2, file_);
    std::vector<Image> made = decoder_.decode_batch(files);
    made.insert(made.end(), {decoder_.decode(file_), decoder_.decode(source_), pending.get()});
    EXPECT_EQ(made.size(), 5U);
    for (const Image& image : made) EXPECT_TRUE(image.shape() == rgb_shape && samples(image) == wanted_);

    const auto fill_every_way = [&]<typename Target>(const std::vector<Target>& targets) {
        std::future<void> done = decoder_.submit(file_, targets.at(0));
        decoder_.decode(file_, targets.at(1));
        decoder_.decode(source_, targets.at(2));
        decoder_.decode_batch(files, std::span(targets).subspan(3));
        done.get();
        for (const Target& target : targets) EXPECT_EQ(samples(target), wanted_);
    };
    const std::array hosts{blank(), blank(), blank(), blank(), blank()};
    std::vector<Image> images;
    std::vector<WritableView> views;
    for (const HostImage& host : hosts) {
        images.push_back(upload(device(), host.view()));
        views.push_back(host.view());
    }
    fill_every_way(images);
    fill_every_way(views);
    EXPECT_FALSE(decoder_.profile(file_).empty());
}

TEST_F(ReleasedDecoder, GivesComponentsStripsAndFrames) {
    const std::vector<Image> components = decoder_.decode_components(source_);
    ASSERT_EQ(components.size(), 3U);
    EXPECT_EQ(samples(components[1]), component_of(picture_.view(), 1));

    Samples joined;
    const StripConsumer join = [&](const std::vector<HostView>& rows) {
        ASSERT_EQ(rows.size(), 1U);
        std::ranges::copy(samples(rows[0]), std::back_inserter(joined));
    };
    decoder_.decode_strips(source_, join);
    EXPECT_EQ(joined, wanted_);

    FrameLayout layout = decoded_layout(decoded_info(source_));
    EXPECT_EQ(layout, (FrameLayout{.extent = size, .components = 3}));
    ByteVector planes(layout.bytes()), pixels(layout.bytes());
    std::future<std::vector<std::string>> warnings = decoder_.submit(file_, planes, layout);
    EXPECT_TRUE(warnings.get().empty());
    EXPECT_EQ(samples(layout.plane(planes, 2)), component_of(picture_.view(), 2));
    layout.interleaved = true;
    EXPECT_TRUE(decoder_.submit(source_, pixels, layout).get().empty());
    EXPECT_EQ(pixels, bytes_of(picture_));
}

TEST_F(ReleasedDecoder, GivesTheWantedPart) {
    const Box box{4, 6, 10, 8};
    const DecodeOptions options{.planar = true,
                                .reduce = 0,
                                .region = box,
                                .layers = 1,
                                .colours = Colours::components,
                                .components = {2, 0},
                                .partial = false,
                                .limits = {},
                                .on_warning = nullptr,
                                .frames_in_flight = 2};
    validate(options);
    const Image part = Decoder(device(), options).decode(file_);
    EXPECT_EQ(part.shape(), (Shape{{10, 8}, Format(), 2}));
    EXPECT_EQ(decoded_shape(decoded_info(source_, options), true), part.shape());
    EXPECT_EQ(samples(part.plane(0)), component_of(picture_.view().crop(box), 2));
    EXPECT_EQ(samples(part.plane(1)), component_of(picture_.view().crop(box), 0));

    EXPECT_EQ(decoded_shape(inspect(source_)), rgb_shape);
    EXPECT_EQ(Decoder(device(), {.reduce = 2}).decode(file_).shape().extent, (Extent{8, 6}));
    EXPECT_EQ(samples(Decoder(device(), {.colours = Colours::srgb}).decode(file_)), wanted_);
    EXPECT_EQ(DecodeOptions().colours, Colours::channels);
    EXPECT_EQ(failure_of([] { validate(DecodeOptions{.reduce = -1}); }), ErrorKind::argument);
}

TEST_F(ReleasedDecoder, TellsFailuresApartAndStaysUsable) {
    const ByteSpan foreign = as_byte_span("This is a text, and no picture.");
    EXPECT_EQ(failure_of([&] { return decoder_.decode(truncated_); }), ErrorKind::cut_short);
    EXPECT_EQ(failure_of([&] { return decoder_.submit(foreign).get(); }), ErrorKind::unsupported);
    EXPECT_EQ(failure_of([&] {
                  return decoder_.decode_batch(std::vector<ByteSpan>{file_, truncated_});
              }),
              ErrorKind::cut_short);
    EXPECT_EQ(failure_of([&] { decoder_.decode(file_, blank(grey_shape).view()); }), ErrorKind::argument);
    EXPECT_EQ(samples(decoder_.decode(file_)), wanted_);
    EXPECT_TRUE(is_jpeg2000(source_) && !is_jpeg2000(MemorySource(foreign)));

    ParseLimits limits{.samples = 10000,
                       .tiles = 1,
                       .components = 3,
                       .resolutions = 100,
                       .precincts = 100,
                       .blocks = 100,
                       .packets = 100,
                       .boxes = 1,
                       .box_depth = 1};
    EXPECT_EQ(inspect(source_, limits).extent, size);
    limits.samples = 100;
    EXPECT_EQ(failure_of([&] { return inspect(source_, limits); }), ErrorKind::limit);
    EXPECT_EQ(failure_of([&] { return Decoder(device(), {.limits = limits}).decode(file_); }), ErrorKind::limit);
}

TEST_F(ReleasedDecoder, WarnsOfATruncatedFileIfAskedToTakeIt) {
    std::atomic<int> heard = 0;
    Decoder lenient(device(), {.partial = true, .on_warning = [&](const std::string&) { ++heard; }});
    ByteVector frame(rgb_shape.packed_bytes());
    EXPECT_FALSE(lenient.submit(truncated_, frame, layout_of(rgb_shape)).get().empty());
    EXPECT_EQ(heard, 0);
    EXPECT_EQ(lenient.decode(truncated_).shape(), rgb_shape);
    EXPECT_GT(heard, 0);
}

TEST_F(ReleasedDecoder, ServesAnyThreadAndFinishesItsFrames) {
    std::array<std::future<Samples>, 4> callers;
    for (auto& caller : callers) {
        caller = std::async(std::launch::async, [&] { return samples(decoder_.decode(file_)); });
    }
    for (auto& caller : callers) EXPECT_EQ(caller.get(), wanted_);

    const HostImage target = blank();
    std::future<void> done = Decoder(device()).submit(file_, target.view());
    EXPECT_EQ(samples(target), wanted_);
    done.get();
}

TEST_F(ReleasedDecoder, FindsFilesThatFollowEachOther) {
    const Folder folder;
    InputStream stream(folder.put("two", text_of(file_) + text_of(file_)));
    EXPECT_EQ(next_file_length(stream), file_.size());
    stream.skip(1);
    EXPECT_EQ(next_file_length(stream), 0U);
}

}  // namespace
}  // namespace released
