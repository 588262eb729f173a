#include <pelwave/device.hpp>
#include <pelwave/image.hpp>
#include <pelwave/operand.hpp>
#include <pelwave/storage.hpp>
#include <pelwave/tuning.hpp>

#include "common.hpp"

namespace released {
namespace {

TEST(ReleasedDevices, AreListedAndSelected) {
    EXPECT_TRUE(all_differ(DeviceKind::gpu, DeviceKind::accelerator, DeviceKind::cpu, DeviceKind::other));
    const DeviceInfo& info = device().info();
    const std::vector<DeviceInfo> all = Device::list();
    const auto listed = std::ranges::find(all, info.id, &DeviceInfo::id);
    ASSERT_NE(listed, all.end());
    EXPECT_EQ(Device::select(std::to_string(listed - all.begin())).info().id, info.id);
    EXPECT_EQ(Device::select(info.name, {}).info().name, info.name);
    EXPECT_TRUE(failure_of([] { return Device::select("no such device"); }));
    EXPECT_NE(Device::hidden_gpu_advice(), "");

    for (const std::string& text : {info.name, info.vendor, info.platform, info.driver, info.language}) {
        EXPECT_FALSE(text.empty());
    }
    const DeviceLimits& limits = info.limits;
    EXPECT_GE(limits.memory_bytes, limits.allocation_bytes);
    EXPECT_TRUE(limits.local_memory_bytes > 0 && limits.work_group_size > 0 && limits.compute_units > 0);
    for (const ImageFormats& formats : device().image_formats()) EXPECT_NE(formats.order, "");
    EXPECT_EQ(device().image_formats().empty(), limits.image_2d.width == 0);
    EXPECT_EQ((ImageFormats{.order = "RGBA", .types = {"FLOAT"}}).types.size(), 1U);

    const DeviceInfo own{.name = "",
                         .vendor = "",
                         .platform = "",
                         .driver = "",
                         .language = "",
                         .kind = info.kind,
                         .limits = {.memory_bytes = 0,
                                    .allocation_bytes = 0,
                                    .local_memory_bytes = 0,
                                    .work_group_size = 0,
                                    .compute_units = 0,
                                    .image_2d = {},
                                    .image_3d = {0, 0, 0},
                                    .image_layers = 0},
                         .extensions = {"cl_one"},
                         .id = nullptr};
    EXPECT_TRUE(own.has_extension("cl_one") && !own.has_extension("cl_two"));
}

TEST(ReleasedDevices, KeepTheirOptions) {
    using enum Teamwork;
    EXPECT_TRUE(all_differ(automatic, solo, local_memory, ptx, sub_groups));
    constexpr std::uint64_t budget = 1 << 24;
    const Device small = Device::best(DeviceOptions{
        .memory_budget = budget,
        .pool_bytes = 0,
        .cache_folder = "",
        .teamwork = solo,
        .limits = LoweredLimits{.allocation_bytes = 1 << 16, .image = {0}, .four_channel_images_only = true},
        .specialise_from_pixels = 1 << 20});
    EXPECT_EQ(small.teamwork(), solo);
    EXPECT_NE(device().teamwork(), automatic);
    EXPECT_TRUE(Device(small) == small && small != device());

    const Image image(small, {{512, 512}}, {.storage = Storage::image});
    EXPECT_EQ(image.storage(), Storage::buffer);
    EXPECT_GT(image.tiles().size(), 1U);
    EXPECT_TRUE(failure_of([&] { return image.tile(); }));
    EXPECT_EQ(failure_of([&] { return Image(small, {{8192, 8192}}); }), ErrorKind::memory);

    const PinnedMemory pinned = small.allocate_pinned(100);
    EXPECT_TRUE(pinned.size() == 100 && pinned.bytes().size() == 100 && pinned.bytes().data() == pinned.data());
    EXPECT_EQ(PinnedMemory().size(), 0U);
    EXPECT_EQ(*PinnedMemory(std::make_shared<std::uint8_t>(7), 1).data(), 7);

    const MemoryUse use = small.memory_use();
    const MemoryUse least{.budget = budget, .in_use = 1 << 18, .most_held = use.in_use, .pinned = 100};
    EXPECT_EQ(use.budget, least.budget);
    EXPECT_TRUE(use.in_use >= least.in_use && use.most_held >= least.most_held && use.pinned >= least.pinned);
}

TEST(ReleasedDevices, AreTuned) {
    const Device buffers_only = Device::best({.cache_folder = "", .limits = {.image = {0}}});
    const Tuning tuning = tune(buffers_only, Extent{32, 32});
    EXPECT_TRUE(tuning.file.empty());
    ASSERT_FALSE(tuning.speeds.empty());
    for (const StorageSpeed& speed : tuning.speeds) {
        EXPECT_TRUE(speed.storage == Storage::buffer && speed.is_chosen && speed.pixels_per_second > 0);
    }
    // At its default size it would take too long.
    static_assert(std::is_same_v<decltype(tune(buffers_only)), Tuning>);
    const StorageSpeed speed{
        .use = Use::sampling, .format = r8, .storage = Storage::image, .pixels_per_second = 1, .is_chosen = true};
    EXPECT_EQ((Tuning{.speeds = {speed}, .file = "a"}).speeds[0].format, r8);
}

TEST(ReleasedImages, WorkInTheCallersQueueAndMemory) {
    const Device adopted = Device::adopt(device().context(), device().queue());
    EXPECT_EQ(adopted.queue(), device().queue());
    EXPECT_EQ(Device::adopt(device().context(), device().queue(), {.pool_bytes = 0}).context(), device().context());

    ByteVector bytes{1, 2, 3, 4, 5, 6, 7, 8};
    cl_mem buffer = clCreateBuffer(adopted.context(), CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data(), nullptr);
    const Image whole = Image::wrap(adopted, buffer, {{4, 2}});
    const Image part = Image::wrap(adopted, buffer, {{2, 2}}, {.row = Bytes(4)}, Bytes(1));
    clReleaseMemObject(buffer);
    EXPECT_EQ(samples(whole), (Samples{1, 2, 3, 4, 5, 6, 7, 8}));
    EXPECT_EQ(samples(part), (Samples{2, 3, 6, 7}));

    const auto fields = [](const ImageTile& tile) {
        return std::tuple(tile.box.width, tile.first_plane, tile.planes, tile.memory, tile.offset, tile.pitches.row);
    };
    EXPECT_EQ(fields(part.tile()), fields({.box = {0, 0, 2, 2},
                                           .first_plane = 0,
                                           .planes = 1,
                                           .memory = buffer,
                                           .offset = Bytes(1),
                                           .pitches = {.row = Bytes(4)},
                                           .corner = {},
                                           .upside_down = false}));
    adopted.finish();

    if (adopted.image_formats().empty()) return;
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    cl_image_desc description{};
    description.image_type = CL_MEM_OBJECT_IMAGE2D;
    description.image_width = 2;
    description.image_height = 1;
    cl_mem texels =
        clCreateImage(adopted.context(), CL_MEM_COPY_HOST_PTR, &format, &description, bytes.data(), nullptr);
    const Image wrapped = Image::wrap(adopted, texels);
    clReleaseMemObject(texels);
    EXPECT_EQ(wrapped.shape(), (Shape{{2, 1}, rgba8}));
    EXPECT_EQ(samples(wrapped), samples(whole));
}

TEST(ReleasedImages, AreTransferredCopiedAndFilled) {
    const HostImage picture = ramp();
    const Image image = upload(device(), picture.view());
    EXPECT_TRUE(image.device() == device() && image.shape() == rgb_shape && !image.explain().empty());
    EXPECT_EQ(samples(image.crop({3, 4, 5, 6}).upside_down()),
              samples(picture.view().crop({3, 4, 5, 6}).upside_down()));
    EXPECT_EQ(image.as(rgb8).as(Dimensions::d1_array).shape(), (Shape{size, rgb8, 1, Dimensions::d1_array}));

    const Image planes = upload(device(), picture.view(),
                                UploadOptions{.format = Format(), .storage = Storage::buffer, .use = Use::transform});
    EXPECT_EQ(samples(planes.plane(2)), component_of(picture.view(), 2));

    const Image other(device(), rgb_shape);
    fill(other, {1, 2, 3});
    EXPECT_EQ(samples(other.crop({9, 9, 1, 1})), (Samples{1, 2, 3}));
    EXPECT_EQ(failure_of([&] { fill(other, {256}); }), ErrorKind::argument);
    copy(image, other);
    const HostImage back = blank();
    download(other, back.view());
    EXPECT_EQ(samples(back), samples(picture));
    upload(blank().view(), other);
    EXPECT_EQ(samples(other), samples(blank()));
}

TEST(ReleasedImages, GiveTheSameInEveryStorage) {
    using enum Storage;
    using enum Use;
    EXPECT_TRUE(all_differ(to_string(automatic), to_string(buffer), to_string(image), to_string(packed_4),
                           to_string(packed_16)));
    EXPECT_TRUE(all_differ(to_string(pointwise), to_string(neighbourhood), to_string(sampling), to_string(transform)));
    const HostImage picture = ramp(grey_shape);
    for (const Storage storage : {automatic, buffer, image, packed_4, packed_16}) {
        const Image stored(device(), grey_shape, ImageOptions{.storage = storage, .use = neighbourhood});
        upload(picture.view(), stored);
        EXPECT_NE(stored.storage(), automatic);
        EXPECT_EQ(samples(stored), samples(picture));
    }
}

TEST(ReleasedImages, OperandsLieAnywhere) {
    const HostImage picture = ramp(), back = blank();
    const auto copy_rows = [](const HostView& from, const WritableView& to) {
        const Shape& shape = from.shape();
        for (std::size_t y = 0; y < shape.extent.height; ++y) std::memcpy(to.row(y), from.row(y), shape.row_bytes());
    };
    const auto produce = [&](const Box& box, const WritableView& to) { copy_rows(picture.view().crop(box), to); };
    const auto consume = [&](const Box& box, const HostView& from) { copy_rows(from, back.view().crop(box)); };
    const Input input = Producer{.shape = rgb_shape, .produce = produce};
    const Output output = Consumer{.shape = rgb_shape, .consume = consume};
    EXPECT_TRUE(input.shape() == rgb_shape && output.shape() == rgb_shape);
    const Image image(device(), rgb_shape);
    copy(device(), input, image);
    copy(device(), image, output);
    EXPECT_EQ(samples(back), samples(picture));
    copy(device(), blank().view(), back.view());
    EXPECT_EQ(samples(back), samples(blank()));
}

}  // namespace
}  // namespace released
