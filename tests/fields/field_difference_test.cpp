#include <set>

#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

/// The scalar twin. A block of 1x2 gives the map, and one of the frame's size the totals.
std::vector<double> twin_sums(const HostView& frames, Extent block) {
    const auto [width, height, depth] = frames.shape().extent;
    const std::size_t paired = height / 2 * 2;
    std::vector<double> sums;
    for (std::size_t z = 0; z < depth; ++z) {
        for (std::size_t top = 0; top < paired; top += block.height) {
            for (std::size_t left = 0; left < width; left += block.width) {
                double& sum = sums.emplace_back();
                for (std::size_t y = top; y < std::min(top + block.height, paired); y += 2) {
                    for (std::size_t x = left; x < std::min(left + block.width, width); ++x) {
                        sum += std::abs(frames.sample(x, y, 0, z) - frames.sample(x, y + 1, 0, z));
                    }
                }
            }
        }
    }
    return sums;
}

void expect_twins(const Device& on, const HostView& frames, const Input& input, Extent block) {
    SCOPED_TRACE(to_string(frames.shape()));
    const HostImage map(field_difference_shape(frames.shape()));
    field_difference(on, input, map.view());
    EXPECT_EQ(samples_of(map.view()), twin_sums(frames, {1, 2}));
    const HostImage sums(field_block_sums_shape(frames.shape(), block));
    field_block_sums(on, input, sums.view(), block);
    EXPECT_EQ(samples_of(sums.view()), twin_sums(frames, block));
    const std::vector<std::uint64_t> totals = field_totals(on, input);
    EXPECT_EQ(std::vector<double>(totals.begin(), totals.end()), twin_sums(frames, frames.shape().extent));
}

HostImage noise_frames(Extent extent, int bits, Random& random) {
    const Shape shape{extent, Format::integer(bits), 1, extent.depth > 1 ? Dimensions::d2_array : Dimensions::d2};
    return make_picture(shape, Content::noise, random);
}

Extent any_block(Random& random) {
    return random.one_in(2) ? default_field_block : Extent{random.size(1, 40), 2 * random.size(1, 5)};
}

Device device_like_the_tests(DeviceOptions options) {
    options.cache_folder = "";
    options.pool_bytes = 0;
    return Device::adopt(device().context(), device().queue(), options);
}

/// Even small pictures get the kernels of large ones there. Never destroyed, like the tests' own device.
const Device& specialising_device() {
    static const auto* const specialising = new Device(device_like_the_tests({.specialise_from_pixels = 0}));
    return *specialising;
}

TEST(FieldKernels, DifferencesEqualTheTwinsAtOddSizes) {
    Random random(1);
    for (int round = 0; round < rounds(40, 2); ++round) {
        const Extent size{random.size(1, rounds(90, 40)), random.size(2, rounds(70, 7)), random.size(1, rounds(3, 2))};
        const HostImage frames = noise_frames(size, std::array{8, 16, 10}[round % 3], random);
        expect_twins(device(), frames.view(), frames.view(), any_block(random));
    }
}

TEST(FieldKernels, TheSpecialisedOnesEqualTheTwinsAlignedOrNot) {
    const Device& specialised = specialising_device();
    Random random(2);
    for (const int bits : {8, 16}) {
        const HostImage frames = noise_frames({53, random.size(5, rounds(70, 5)), 2}, bits, random);
        const Image image = upload(specialised, frames.view(), {.storage = Storage::buffer});
        expect_twins(specialised, frames.view(), image, default_field_block);
        const Box box{3, 1, 35, 3};
        expect_twins(specialised, frames.view().crop(box).upside_down(), image.crop(box).upside_down(), {21, 4});
    }
}

TEST(FieldDifferences, EveryStorageGivesTheTwinsResults) {
    using enum Storage;
    using Case = std::tuple<Storage, int, bool>;
    // A CPU's compiler takes seconds for each kernel on OpenCL images, so there each storage gets just one.
    // Buffers have the tests above.
    const std::set<Case> on_a_cpu{{image, 8, true}, {packed_4, 16, false}, {packed_16, 8, false}};
    Random random(3);
    for (const Storage storage : {buffer, image, packed_4, packed_16}) {
        for (const int bits : {8, 16}) {
            SCOPED_TRACE(to_string(storage));
            const auto runs = [&](bool is_map) {
                return device().info().kind != DeviceKind::cpu || on_a_cpu.contains({storage, bits, is_map});
            };
            const HostImage host = noise_frames({2 * random.size(17, 40) + 1, 37, 2}, bits, random);
            const Image frames = upload(specialising_device(), host.view(), {.storage = storage});
            ASSERT_EQ(frames.storage(), storage);
            if (runs(true)) {
                EXPECT_EQ(samples_of(download(field_difference(frames)).view()), twin_sums(host.view(), {1, 2}));
            }
            if (!runs(false)) continue;
            const Extent block = any_block(random);
            EXPECT_EQ(samples_of(download(field_block_sums(frames, block)).view()), twin_sums(host.view(), block));
            const std::vector<std::uint64_t> totals = field_totals(frames);
            EXPECT_EQ(std::vector<double>(totals.begin(), totals.end()), twin_sums(host.view(), {256, 256}));
        }
    }
}

TEST(FieldDifferences, TotalsPass32BitsAndTheLargestBlockHoldsItsSum) {
    const HostImage frame = make_picture({{513, 513}, Format::integer(16)},
                                         [](std::size_t, std::size_t y, int) { return y % 2 == 0 ? 65535 : 0; });
    const Image image = upload(device(), frame.view(), {.storage = Storage::buffer});
    EXPECT_EQ(field_totals(image), std::vector<std::uint64_t>{65535ULL * 513 * 256});
    EXPECT_EQ(download(field_block_sums(image, {256, 256})).view().sample(1, 1), 65535.0 * 256 * 128);
}

TEST(FieldDifferences, TilesAndATightBudgetChangeNothing) {
    const Device small = device_like_the_tests({.memory_budget = 40000, .limits = {.allocation_bytes = 3000}});
    Random random(4);
    const HostImage frames = noise_frames({71, 67, 2}, 16, random);
    expect_twins(small, frames.view(), frames.view(), default_field_block);
    const Image tiled = upload(small, frames.view(), {.storage = Storage::buffer});
    ASSERT_GT(tiled.tiles().size(), 2U);
    expect_twins(small, frames.view(), tiled, {24, 6});
}

TEST(FieldDifferences, OneRowHasNoneAndMistakesAreNamed) {
    const Image row(device(), {{9, 1}});
    EXPECT_EQ(field_difference(row).shape().extent, (Extent{9, 0}));
    EXPECT_EQ(field_totals(row), std::vector<std::uint64_t>{0});
    const Image frame(device(), {{8, 8}});
    EXPECT_TRUE(fails(ErrorKind::argument, "grey", [] { field_totals(Image(device(), {{8, 8}, rgb8})); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "unsigned", [] { field_totals(Image(device(), {{8, 8}, r32f})); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "not 16x3", [&] { field_block_sums(frame, {16, 3}); }));
    EXPECT_TRUE(fails(ErrorKind::argument, "a map of 8x4", [&] { field_difference(device(), frame, frame); }));
}

}  // namespace
}  // namespace pelwave::test
