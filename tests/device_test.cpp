#include <algorithm>

#include "device/device_choice.hpp"
#include "device/device_state.hpp"
#include "device/discovery.hpp"
#include "support/devices.hpp"
#include "support/files.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {
namespace {

using namespace detail;

std::vector<DeviceInfo> a_workstation() {
    std::vector<DeviceInfo> devices(3);
    const auto set = [&](int index, const char* name, const char* platform, DeviceKind kind, std::size_t units) {
        devices[index].name = name;
        devices[index].platform = platform;
        devices[index].kind = kind;
        devices[index].limits.compute_units = units;
    };
    set(0, "cpu-1", "Portable Computing Language", DeviceKind::cpu, 256);
    set(1, "UHD Graphics", "Intel", DeviceKind::gpu, 24);
    set(2, "GeForce RTX 4090", "NVIDIA CUDA", DeviceKind::gpu, 128);
    return devices;
}

TEST(Devices, TheLargestGpuIsBest) {
    EXPECT_EQ(ranked_devices(a_workstation()).front(), 2U);
}

TEST(Devices, OneThatCutsLoopsShortComesLastAndIsRefusedLongOnes) {
    const DeviceInfo pocl = a_workstation()[0];
    DeviceInfo mesa = pocl;
    mesa.name = "llvmpipe";
    mesa.platform = "rusticl";
    mesa.limits.compute_units *= 2;
    EXPECT_EQ(ranked_devices({mesa, pocl}).front(), 1U);
    EXPECT_TRUE(
        fails(ErrorKind::device, "sums would come out wrong on llvmpipe", [&] { require_long_loops(mesa, "sums"); }));
    mesa.kind = DeviceKind::gpu;
    EXPECT_EQ(ranked_devices({pocl, mesa}).front(), 1U);
    EXPECT_NO_THROW(require_long_loops(mesa, "sums"));
}

TEST(Devices, AreFoundByIndexOrName) {
    EXPECT_EQ(find_device(a_workstation(), "1"), 1U);
    EXPECT_EQ(find_device(a_workstation(), "4090"), 2U);
    EXPECT_EQ(find_device(a_workstation(), "intel"), 1U);
    EXPECT_TRUE(fails(ErrorKind::device, "0 (cpu-1), 1 (UHD", [] { find_device(a_workstation(), "9"); }));
    EXPECT_EQ(Device::select(device().info().name).info().name, device().info().name);
}

TEST(Devices, LimitsComeFromTheDriver) {
    auto* const id = query<cl_device_id>(clGetCommandQueueInfo, device().queue(), CL_QUEUE_DEVICE);
    EXPECT_EQ(device().info().limits.local_memory_bytes,
              query<cl_ulong>(clGetDeviceInfo, id, CL_DEVICE_LOCAL_MEM_SIZE));
    const auto formats = device().image_formats();
    EXPECT_TRUE(std::any_of(formats.begin(), formats.end(), [](const auto& entry) { return entry.order == "RGBA"; }));
}

TEST(Devices, WorkInSubGroupsOrSayWhatTheyLack) {
    const auto open = [] { return open_device({.teamwork = Teamwork::sub_groups}); };
    if (offers_sub_groups()) {
        EXPECT_EQ(open().teamwork(), Teamwork::sub_groups);
    } else {
        EXPECT_TRUE(fails(ErrorKind::argument, "sub-group size of 32", open));
    }
}

TEST(Devices, AnAdoptedQueueOrdersTheCallersWorkWithOurs) {
    auto* const id = query<cl_device_id>(clGetCommandQueueInfo, device().queue(), CL_QUEUE_DEVICE);
    OwnedContext context(create("test", clCreateContext, nullptr, 1, &id, nullptr, nullptr));
    OwnedQueue queue(create("test", clCreateCommandQueue, context.get(), id, 0));
    EXPECT_TRUE(fails(ErrorKind::argument, "another context", [&] { Device::adopt(context.get(), device().queue()); }));
    const Device adopted = Device::adopt(context.get(), queue.get(), {.cache_folder = ""});

    const Image image(adopted, {{64, 64}, Format(SampleType::u8)});
    const std::uint8_t value = 42;
    ASSERT_EQ(clEnqueueFillBuffer(queue.get(), image.tile().memory, &value, 1, 0, 4096, 0, nullptr, nullptr),
              CL_SUCCESS);
    queue.reset();
    context.reset();
    const Codestream bytes = Encoder(adopted).encode(image);
    EXPECT_EQ(samples_of(download(Decoder(device()).decode(bytes.bytes())).view()), std::vector<double>(4096, value));
    EXPECT_TRUE(fails(ErrorKind::argument, "another Device", [&] { Encoder(device()).encode(image); }));
}

TEST(Memory, ComesBackFromThePoolAndRespectsTheBudget) {
    const Device small = Device::best({.memory_budget = 1 << 20});
    const std::uint8_t* first = small.allocate_pinned(100'000).data();
    const PinnedMemory again = small.allocate_pinned(99'999);
    EXPECT_EQ(again.data(), first);
    EXPECT_NE(small.allocate_pinned(100'000).data(), first);

    Buffer held = small.state().allocate(1 << 19);
    EXPECT_TRUE(fails(ErrorKind::memory, "600000 more bytes of device memory, and 524288 of",
                      [&] { small.state().allocate(600'000); }));
    held.reset();
    EXPECT_GE(small.state().allocate(1 << 20)->bytes, 1U << 20);
    EXPECT_TRUE(fails(ErrorKind::memory, "largest allocation", [&] { small.state().allocate(std::size_t{1} << 50); }));
}

TEST(Memory, PinnedMemoryOutlivesItsDevice) {
    const PinnedMemory memory = Device::best().allocate_pinned(1 << 20);
    std::fill(memory.bytes().begin(), memory.bytes().end(), 7);
    EXPECT_EQ(std::count(memory.bytes().begin(), memory.bytes().end(), 7), 1 << 20);
}

TEST(KernelCache, RefusesDamagedAndForeignEntries) {
    const TemporaryFolder folder;
    const DiskCache cache(folder / "new/folder");
    const ByteString binary = bytes_of("a built program");
    EXPECT_FALSE(cache.load("key"));
    cache.store("key", binary);
    EXPECT_EQ(cache.load("key"), binary);

    const fs::path entry = files_in(folder.path(), {".bin"}).at(0);
    const ByteString whole = read_file(entry);
    for (std::size_t i = 0; i < whole.size(); ++i) {
        ByteString damaged = whole;
        damaged[i] ^= 1;
        write_file(entry, damaged);
        EXPECT_FALSE(cache.load("key"));
        write_file(entry, ByteSpan(whole).first(i));
        EXPECT_FALSE(cache.load("key"));
    }
    cache.store("other key", binary);
    for (const fs::path& path : files_in(folder.path(), {".bin"})) write_file(path, whole);
    EXPECT_FALSE(cache.load("other key"));

    const DiskCache unwritable(entry / "below a file");
    unwritable.store("key", binary);
    EXPECT_FALSE(unwritable.load("key"));
}

TEST(KernelCache, ServesTwoProcessesAtOnceAndMendsItself) {
    const TemporaryFolder folder;
    write_file(folder / "in.pgm", bytes_of("P2 2 1 255 7 9"));
    const auto encode_twice_at_once = [&] {
        const std::string script = R"(export PELWAVE_CACHE=$1/cache PELWAVE_DEVICE=${PELWAVE_DEVICE:-all}
                                      "$0" encode "$1/in.pgm" "$1/a.jhc" & first=$!
                                      "$0" encode "$1/in.pgm" "$1/b.jhc" && wait $first && cmp "$1/a.jhc" "$1/b.jhc")";
        EXPECT_TRUE(succeeds({"sh", "-c", script, pelwave_command(), folder.path()}));
        return read_file(folder / "a.jhc");
    };
    const ByteString expected = encode_twice_at_once();
    const std::vector<fs::path> entries = files_in(folder / "cache", {".bin", ".tmp"});
    ASSERT_EQ(entries.size(), 3U);

    const auto untouched = fs::last_write_time(entries[1]);
    write_file(entries[0], bytes_of("this was a program"));
    EXPECT_EQ(encode_twice_at_once(), expected);
    EXPECT_GT(fs::file_size(entries[0]), 100U);
    EXPECT_TRUE(fs::last_write_time(entries[1]) == untouched);
}

}  // namespace
}  // namespace pelwave::test
