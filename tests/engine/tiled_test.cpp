// Pictures that are grids of codestreams. tests/python has the real containers, against their peers.
#include <deque>

#include <pelwave/pyramid.hpp>

#include "engine/engine.hpp"

namespace pelwave::test {
namespace {

/// A picture in tiles that are cut off at its edges, and counts their reads.
struct Grid {
    Grid(const Shape& shape, Extent tile, Random& random) : whole(make_picture(shape, Content::noise, random)) {
        Encoder encoder(device(), {.container = Container::bare});
        for (std::size_t y = 0; y < shape.extent.height; y += tile.height) {
            for (std::size_t x = 0; x < shape.extent.width; x += tile.width) {
                const Box box{x, y, std::min(tile.width, shape.extent.width - x),
                              std::min(tile.height, shape.extent.height - y)};
                const Codestream coded = encoder.encode(whole.view().crop(box));
                tiles.emplace_back(coded.bytes().begin(), coded.bytes().end());
            }
        }
        picture.levels = {{shape.extent, tile, [this](std::size_t index) {
                               ++reads;
                               return tiles.at(index);
                           }}};
    }

    HostImage whole;
    std::vector<ByteString> tiles;
    std::atomic<std::size_t> reads = 0;
    TiledPicture picture;
};

Box random_box(const Extent& extent, Random& random) {
    const std::size_t x = random.between(0, static_cast<std::int64_t>(extent.width) - 1);
    const std::size_t y = random.between(0, static_cast<std::int64_t>(extent.height) - 1);
    return {x, y, random.size(1, static_cast<int>(extent.width - x)),
            random.size(1, static_cast<int>(extent.height - y))};
}

TEST(TiledPictures, AnyWindowsGoToAnyTargetsWithEachTileReadOnce) {
    Random random(19);
    Decoder decoder(device());
    for (int round = 0; round < 12; ++round) {
        const Format format(random.one_in(2) ? SampleType::u8 : SampleType::i16, random.one_in(2) ? 1 : 3);
        const Shape shape{{random.size(1, 150), random.size(1, 150)}, format};
        Grid grid(shape, {random.size(20, 70), random.size(20, 70)}, random);
        const Reader reader(grid.picture);
        std::vector<Box> boxes;
        std::deque<HostImage> targets;
        std::vector<DecodeRequest> requests;
        for (int index = 0; index < 20; ++index) {
            const Box& box = boxes.emplace_back(random_box(shape.extent, random));
            requests.push_back(window_of(reader, box));
            targets.emplace_back(Shape{{box.width, box.height}, format});
            if (index % 2 == 1) requests.back().target = targets.back().view();
        }
        grid.reads = 0;
        const std::vector<DecodeResult> results = decoder.run_batch(requests);
        EXPECT_LE(grid.reads, grid.tiles.size());
        for (std::size_t index = 0; index < boxes.size(); ++index) {
            const HostView expected = grid.whole.view().crop(boxes[index]);
            EXPECT_TRUE(index % 2 == 1 ? agree(expected, targets[index].view()) : shows(results[index], expected));
        }
    }
}

TEST(TiledPictures, APictureLargerThanTheBudgetGoesThroughIt) {
    Random random(20);
    Grid grid({{2500, 2500}, Format(SampleType::u8)}, {256, 256}, random);
    const Device small = open_device({.memory_budget = 4 << 20});
    HostImage target(grid.whole.shape());
    Decoder(small).run({Reader(grid.picture), Selection(), target.view()}).throw_if_failed();
    EXPECT_TRUE(agree(grid.whole.view(), target.view()));
}

TEST(TiledPictures, ATileThatDiffersFromTheFirstIsNamed) {
    Random random(21);
    Grid grid({{64, 32}, Format(SampleType::u8)}, {32, 32}, random);
    const Reader reader(grid.picture);
    for (const Shape& shape : {Shape{{32, 31}, Format(SampleType::u8)}, Shape{{32, 32}, Format(SampleType::u8, 3)}}) {
        grid.tiles[1] = Grid(shape, shape.extent, random).tiles[0];
        EXPECT_TRUE(has_error(Decoder(device()).run({reader}), ErrorKind::corrupt, "tile 1: "));
    }
}

/// Chroma that becomes RGB is the exception, and these planes are not that.
TEST(TiledPictures, SubsampledComponentsAreRefused) {
    Random random(25);
    const HostImage full = make_picture({{32, 32}, Format(SampleType::u8)}, Content::noise, random);
    const Frame planes{{full.view(), full.view().crop({0, 0, 16, 16})}};
    const Codestream tile = Encoder(device(), {.container = Container::bare}).encode(planes);
    TiledPicture picture;
    picture.levels = {
        {{64, 64}, {32, 32}, [&](std::size_t) { return ByteString(tile.data(), tile.data() + tile.size()); }}};
    EXPECT_TRUE(has_error(Decoder(device()).run({Reader(picture), Selection(), NewPlanes()}), ErrorKind::unsupported,
                          "subsampled"));
}

TEST(TiledPictures, FuturesAndCancellingWork) {
    Random random(22);
    Grid grid({{100, 70}, Format(SampleType::u8)}, {32, 32}, random);
    const Reader reader(grid.picture);
    Decoder decoder(device());
    EXPECT_TRUE(shows(decoder.submit(DecodeRequest{reader}).get(), grid.whole.view()));
    const std::stop_source stop;
    stop.request_stop();
    EXPECT_TRUE(has_error(decoder.run({.reader = reader, .control = {stop.get_token()}}), ErrorKind::cancelled, ""));
}

TEST(TiledPictures, APyramidIsWrittenFromBandsOfRows) {
    Random random(23);
    const HostImage picture = make_picture({{150, 100}, Format(SampleType::u16)}, Content::smooth, random);
    const auto read = [&](std::size_t top, const WritableView& rows) {
        EXPECT_LE(rows.shape().extent.height, 32);
        copy(device(), picture.view().crop(Box::at({0, top}, rows.shape().extent)), rows);
    };
    Encoder encoder(device(), {.container = Container::bare});
    CollectingSink file;
    const EncodeReport report = encode_pyramid(encoder, picture.shape(), read, file, {}, {{48, 32}});
    EXPECT_EQ(report.bytes, file.bytes.size());
    const Reader reader(file.bytes);
    EXPECT_EQ(reader.header().pyramid, (std::vector<Extent>{{150, 100}, {75, 50}, {38, 25}}));
    EXPECT_TRUE(shows(Decoder(device()).run({reader}), picture.view()));
}

TEST(TiledPictures, PatchesBecomeOneScaledTensor) {
    Random random(24);
    Grid grid({{100, 70}, Format(SampleType::u8, 3)}, {32, 32}, random);
    const Reader reader(grid.picture);
    const std::array boxes{Box{5, 7, 40, 30}, Box{60, 40, 40, 30}};
    const TensorResult result = Decoder(device()).run_into_tensor(
        {window_of(reader, boxes[0]), window_of(reader, boxes[1])}, {.channels_first = true, .scale = {0.5}});
    ASSERT_EQ(result.tensor.value().picture_shape().planes, 3);
    for (std::size_t index = 0; index < boxes.size(); ++index) {
        HostImage found(result.tensor->picture_shape());
        copy(device(), result.tensor->input(index), found.view());
        std::vector<double> expected = samples_of(grid.whole.view().crop(boxes.at(index)));
        for (double& sample : expected) sample /= 2;
        EXPECT_EQ(samples_of(found.view()), expected);
    }
}

}  // namespace
}  // namespace pelwave::test
