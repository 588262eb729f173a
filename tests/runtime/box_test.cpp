#include <algorithm>

#include "runtime/places.hpp"

namespace pelwave::test {
namespace {

Shape random_shape(int round, Random& random) {
    const auto dimensions = static_cast<Dimensions>(round % 5);
    const bool planar = random.one_in(3);
    return {{random.one_in(3) ? 16 : random.size(1, 70), dimensions == Dimensions::d1 ? 1 : random.size(1, 8),
             dimensions >= Dimensions::d2_array ? random.size(1, 4) : 1},
            Format(static_cast<SampleType>(round % 9), planar || random.one_in(2) ? 1 : random.small(1, 4)),
            planar ? random.small(2, 6) : 1,
            dimensions};
}

Extent random_size(const Extent& whole, Random& random) {
    const auto side = [&](std::size_t all) { return random.one_in(3) ? all : random.size(1, static_cast<int>(all)); };
    return {side(whole.width), side(whole.height), side(whole.depth)};
}

Box random_box(const Extent& whole, const Extent& size, Random& random) {
    const auto first = [&](std::size_t all, std::size_t count) {
        return random.size(0, static_cast<int>(all - count));
    };
    return Box::at({first(whole.width, size.width), first(whole.height, size.height), first(whole.depth, size.depth)},
                   size);
}

/// What an image should hold: its samples in the order of `samples_of`.
struct Twin {
    Shape shape;
    std::vector<double> samples;

    /// The indices of a box's samples, in the same order.
    [[nodiscard]] std::vector<std::size_t> indices(const Box& box, bool upside_down) const {
        const std::size_t components = shape.components();
        std::vector<std::size_t> found;
        for (std::size_t row = 0; row < box.height * box.depth; ++row) {
            const std::size_t y = box.y + (upside_down ? box.height - 1 - row % box.height : row % box.height);
            const std::size_t first =
                ((box.z + row / box.height) * shape.extent.height + y) * shape.extent.width + box.x;
            for (std::size_t i = 0; i < box.width * components; ++i) found.push_back(first * components + i);
        }
        return found;
    }

    [[nodiscard]] std::vector<double> read(const Box& box, bool upside_down) const {
        std::vector<double> values;
        for (const std::size_t index : indices(box, upside_down)) values.push_back(samples[index]);
        return values;
    }

    /// The values repeat if there are too few.
    void write(const Box& box, bool upside_down, const std::vector<double>& values) {
        std::size_t next = 0;
        for (const std::size_t index : indices(box, upside_down)) samples[index] = values[next++ % values.size()];
    }
};

TEST(BoxKernels, TransfersCopiesAndFillsTouchJustTheirBoxInEveryShapeAndStorage) {
    Random random(21);
    for (int round = 0; round < rounds(900, 12); ++round) {
        const Shape shape = random_shape(round, random);
        SCOPED_TRACE(testing::Message() << "round " << round << ": " << to_string(shape));
        const HostImage start = make_picture(shape, [&](auto, auto, int) { return random.small(0, 99); });
        const Image image = upload(tiny_device(), start.view(), {.storage = random_storage(random)});
        SCOPED_TRACE(image.explain());
        Twin twin{shape, samples_of(start.view())};
        const Extent size = random_size(shape.extent, random);
        const Shape part{size, shape.format, shape.planes, shape.dimensions};

        // Each step takes a box of its own, upright or not.
        Box box;
        bool turned = false;
        const auto next_box = [&] {
            box = random_box(shape.extent, size, random);
            turned = random.one_in(2);
            return turned ? image.crop(box).upside_down() : image.crop(box);
        };
        PaddedMemory memory(part, random);
        const WritableView padded(memory.bytes, part, memory.pitches);
        download(next_box(), padded);
        const std::vector<double> carried = twin.read(box, turned);
        ASSERT_EQ(samples_of(padded), carried);
        // No byte of these small samples looks like a gap.
        EXPECT_EQ(std::count(memory.bytes.begin(), memory.bytes.end(), PaddedMemory::gap),
                  memory.bytes.size() - part.packed_bytes());

        std::vector<double> values(random.one_in(3) ? 1 : shape.components());
        for (double& value : values) value = random.small(100, 110);
        fill(next_box(), values);
        twin.write(box, turned, values);

        const Image source = next_box();
        const std::vector<double> copied = twin.read(box, turned);
        copy(source, next_box());
        twin.write(box, turned, copied);
        ASSERT_EQ(samples_of(download(image).view()), twin.samples);

        upload(padded, next_box());
        twin.write(box, turned, carried);
        ASSERT_EQ(samples_of(download(image).view()), twin.samples);
    }
}

TEST(Boxes, ANegativeRowPitchStartsAtTheLastRowOfEachSlice) {
    const std::vector<std::uint8_t> memory{1, 2, 0, 3, 4, 0, 5, 6, 0, 7, 8};
    const HostView bottom_up(std::as_bytes(std::span(memory)), {{2, 2, 2}}, {.row = Bytes(-3)});
    const Image image = upload(device(), bottom_up);
    EXPECT_EQ(image.shape().dimensions, Dimensions::d3);
    EXPECT_GT(image.tile().pitches.row.count(), 0);
    EXPECT_EQ(samples_of(download(image).view()), (std::vector<double>{3, 4, 1, 2, 7, 8, 5, 6}));
}

TEST(Boxes, MistakesAreNamed) {
    std::vector<std::byte> memory(1000);
    const Shape volume{{10, 5, 3}, Format::integer(6, false, 2)};
    const Image image(device(), volume);
    const auto refused = [](const std::string& words, const std::function<void()>& work) {
        return fails(ErrorKind::argument, words, work);
    };
    EXPECT_TRUE(refused("slice pitch is 50 bytes, but must be at least 100",
                        [&] { HostView(memory, volume, {.slice = Bytes(50)}); }));
    EXPECT_TRUE(refused("row pitch is 10 bytes, but must be at least 20",
                        [&] { HostView(memory, volume, {.row = Bytes(-10)}); }));
    EXPECT_TRUE(refused("only the row pitch", [&] { HostView(memory, volume, {.slice = Bytes(-100)}); }));
    EXPECT_TRUE(refused("outside the 10x5x3", [&] { (void)image.crop(Box::at({0, 0, 2}, {1, 1, 2})); }));
    EXPECT_TRUE(refused("only a volume or a 2D array", [&] { (void)image.as(Dimensions::d2); }));
    EXPECT_TRUE(refused("64 is not a whole number from 0 to 63", [&] { fill(image, {1, 64}); }));
    EXPECT_TRUE(refused("0.5 is not a whole number", [&] { fill(image, {0.5}); }));
    EXPECT_TRUE(refused("1 or 2 values, not 3", [&] { fill(image, {1, 2, 3}); }));
    EXPECT_TRUE(
        fails(ErrorKind::unsupported, "one slice or layer at a time", [&] { Encoder(device()).encode(image); }));
}

}  // namespace
}  // namespace pelwave::test
