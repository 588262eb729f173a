#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

TEST(Images, EveryFormatGoesUpAndDownAtAnyPitch) {
    Random random(1);
    for (int round = 0; round < 128; ++round) {
        const bool planar = random.one_in(3);
        const Shape shape{{random.size(1, 40), random.size(1, 9)},
                          Format::integer(1 + round % 16, round / 16 % 2 == 1, planar ? 1 : random.small(1, 4)),
                          planar ? random.small(2, 9) : 1};
        const HostImage picture = make_picture(shape, Content::noise, random);
        const Image image = upload(device(), picture.view());

        const Bytes row(shape.row_bytes() + random.size(0, 7));
        const Pitches pitches{.row = row, .plane = Bytes(row.count() * shape.extent.height + random.size(0, 5))};
        std::vector<std::byte> memory(pitches.plane.count() * shape.planes);
        const WritableView pitched(memory, shape, pitches);
        download(image, pitched);
        EXPECT_TRUE(agree(picture.view(), pitched));
        const HostImage pinned(device(), shape);
        download(upload(device(), pitched), pinned.view());
        EXPECT_TRUE(agree(picture.view(), pinned.view()));
    }
}

TEST(Images, ACropAndAPlaneTouchOnlyTheirPart) {
    std::vector<std::uint8_t> canvas(20, 9);
    const std::vector<std::uint8_t> part{1, 2, 3, 4, 5, 6};
    const Image planes =
        upload(device(), make_picture({{2, 3}, Format(), 3}, [](auto, auto, int c) { return c; }).view());
    upload(view(part, {2, 3}), planes.plane(1));
    download(planes.plane(1), view(canvas, {4, 5}).crop({1, 1, 2, 3}));
    EXPECT_EQ(canvas, (std::vector<std::uint8_t>{9, 9, 9, 9, 9, 1, 2, 9, 9, 3, 4, 9, 9, 5, 6, 9, 9, 9, 9, 9}));
    EXPECT_EQ(samples_of(download(planes.plane(2)).view()), std::vector<double>(6, 2));
}

TEST(Images, MistakesAreNamedWithTheRightNumber) {
    std::vector<std::byte> memory(600);
    const Shape shape{{10, 10}, Format(SampleType::u16, 3)};
    const auto refused = [](const std::string& words, const std::function<void()>& work) {
        return fails(ErrorKind::argument, words, work);
    };
    EXPECT_TRUE(refused("is 10 bytes, but must be at least 60", [&] { HostView(memory, shape, {Bytes(10)}); }));
    EXPECT_TRUE(refused("needs 636 bytes, but its memory has 600", [&] { HostView(memory, shape, {Bytes(64)}); }));
    EXPECT_TRUE(refused("outside the 10x10", [&] { (void)HostView(memory, shape).crop({8, 0, 3, 1}); }));
    EXPECT_TRUE(refused("use planes", [] { (void)Format(SampleType::u8, 5); }));
    EXPECT_TRUE(refused("cannot have 9 bits", [] { (void)Format(SampleType::u8, 1, 9); }));
    EXPECT_TRUE(refused("but the target is 5x5", [&] { upload(HostView(memory, shape), Image(device(), {{5, 5}})); }));
    EXPECT_TRUE(fails(ErrorKind::limit, "past the limit", [] { Image(device(), {{std::size_t{1} << 40, 1 << 30}}); }));
}

}  // namespace
}  // namespace pelwave::test
