#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/geometry.hpp>

namespace pelwave {

namespace detail {
class DeviceState;
}

enum class DeviceKind { gpu, accelerator, cpu, other };

/// What the driver reports. The image limits are zero on a device without images.
struct DeviceLimits {
    std::uint64_t memory_bytes = 0;
    std::uint64_t allocation_bytes = 0;
    std::uint64_t local_memory_bytes = 0;
    std::size_t work_group_size = 0;
    std::size_t compute_units = 0;
    Extent image_2d{0, 0};
    std::array<std::size_t, 3> image_3d{};
    std::size_t image_layers = 0;
};

struct PELWAVE_API DeviceInfo {
    std::string name;
    std::string vendor;
    std::string platform;
    std::string driver;
    std::string language;
    DeviceKind kind = DeviceKind::other;
    DeviceLimits limits;
    std::vector<std::string> extensions;
    /// For a context of your own, which `Device::adopt` then takes.
    cl_device_id id = nullptr;
    /// True for CPUs and integrated GPUs.
    bool shares_host_memory = false;
    /// Why the device cannot be used, such as too old an OpenCL; empty if it can. The other fields may then be unset.
    std::string problem{};

    [[nodiscard]] bool has_extension(std::string_view extension) const;
};

/// A channel order of 2D OpenCL images, such as "RGBA", with the channel types that the device offers for it.
struct ImageFormats {
    std::string order;
    std::vector<std::string> types;
};

/// How the work-items of a kernel share a piece of work. Every choice gives the same results.
enum class Teamwork {
    automatic,     ///< `solo` on a CPU; elsewhere `ptx` or `sub_groups` if the device can, else `local_memory`.
    solo,          ///< One work-item does the piece alone.
    local_memory,  ///< 32 work-items exchange values through local memory.
    ptx,           ///< 32 work-items exchange values with NVIDIA's warp instructions.
    sub_groups,    ///< 32 work-items are one sub-group, on drivers that can promise that.
};

/// Makes a device seem smaller than it is, so that tests reach its limits with small pictures.
struct LoweredLimits {
    std::uint64_t allocation_bytes = UINT64_MAX;
    /// For every kind of OpenCL image; the layers of an array count as an axis. An axis of 0 turns images off.
    Extent image{SIZE_MAX, SIZE_MAX, SIZE_MAX};
    /// Leaves only the channel orders that every device has: RGBA and BGRA.
    bool four_channel_images_only = false;
    /// Stages ordinary memory as a GPU needs, even on a CPU, through pinned chunks of this size.
    std::optional<std::size_t> staging_chunk_bytes = std::nullopt;
    /// Cuts long launches as a display's watchdog needs, even on a CPU, into so many work-groups.
    std::optional<std::size_t> groups_per_launch = std::nullopt;
    /// The most that the host device may use: "SSE4", "AVX2" or "AVX-512".
    std::string instruction_set{};
};

struct DeviceOptions {
    /// The most device memory that may be held at once. 0 means all of a card's own memory; of the host's, it means a
    /// share that heeds the limits of the process and its container.
    std::uint64_t memory_budget = 0;
    /// The most freed memory that is kept for reuse, on the device and pinned, each.
    std::uint64_t pool_bytes = std::uint64_t{1} << 30;
    /// Where built kernels and the tuning are kept; an empty path keeps none. By default $PELWAVE_CACHE, else the
    /// user's cache.
    std::optional<std::filesystem::path> cache_folder = std::nullopt;
    Teamwork teamwork = Teamwork::automatic;
    LoweredLimits limits{};
    /// Work on this many pixels or more gets kernels built for its formats. Smaller work shares slower ones.
    std::uint64_t specialise_from_pixels = std::uint64_t{1} << 16;
    /// Hears of trouble that was worked around, such as kernels that had to be built in a slower form.
    /// Any thread that works on the device may call it.
    std::function<void(const std::string&)> on_warning{};
    /// Called once, from another thread, when building kernels has taken a second and goes on. It must not use the
    /// device.
    std::function<void()> on_slow_build{};
};

/// Device memory in bytes. What the pool keeps for reuse counts as held, and gives way to new work.
struct MemoryUse {
    std::uint64_t budget = 0;
    std::uint64_t in_use = 0;
    std::uint64_t most_held = 0;
    /// The host's pinned memory in use, which is outside the budget.
    std::uint64_t pinned = 0;
};

/// Host memory that the device reaches at PCIe's full speed. Copies share it; the last returns it to the pool.
class PinnedMemory {
public:
    PinnedMemory() = default;
    PinnedMemory(std::shared_ptr<std::uint8_t> data, std::size_t size) : data_(std::move(data)), size_(size) {}

    [[nodiscard]] std::uint8_t* data() const { return data_.get(); }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] std::span<std::uint8_t> bytes() const { return {data(), size_}; }

private:
    std::shared_ptr<std::uint8_t> data_;
    std::size_t size_ = 0;
};

/// An OpenCL device or the host device, with its queue, memory pools and kernels. Copies share them, from any thread.
class PELWAVE_API Device {
public:
    /// Every OpenCL device of every platform, in the order of their indices. Throws, with advice, if there is none.
    static std::vector<DeviceInfo> list();

    /// The indices in `list()` of the usable devices of the best kind, the best first. A card that several drivers
    /// offer is there once.
    static std::vector<std::size_t> best_indices();

    /// The device that $PELWAVE_DEVICE names, else the best that opens: the largest GPU with its own memory, an
    /// integrated one, or whatever OpenCL device there is. Without any it is the host.
    static Device best(const DeviceOptions& options = {});

    /// A device by its index in `list()`, or by a part of its own or its platform's name, in any case. "host" is the
    /// host device, and "auto" the best.
    static Device select(std::string_view index_or_name, const DeviceOptions& options = {});

    /// The codec's kernels and most operations, compiled with the library and run on this processor's cores. It starts
    /// no driver and gives the same bytes as any other device. It runs no `Kernel`, and has no OpenCL handles.
    static Device host(const DeviceOptions& options = {});

    /// The host device, which is not in `list()`. Its `problem` is set if this build or processor has none.
    static DeviceInfo host_info();

    /// Works in the caller's context and in-order queue, both of which are retained.
    static Device adopt(cl_context context, cl_command_queue queue, const DeviceOptions& options = {});

    /// Advice if this machine has a GPU driver that OpenCL does not offer.
    static std::optional<std::string> hidden_gpu_advice();

    [[nodiscard]] const DeviceInfo& info() const;
    [[nodiscard]] bool is_host() const;
    [[nodiscard]] std::vector<ImageFormats> image_formats() const;
    /// An automatic choice becomes `local_memory` if the driver cannot build the faster kernels.
    [[nodiscard]] Teamwork teamwork() const;
    [[nodiscard]] cl_context context() const;
    [[nodiscard]] cl_command_queue queue() const;

    [[nodiscard]] MemoryUse memory_use() const;
    [[nodiscard]] PinnedMemory allocate_pinned(std::size_t bytes) const;

    /// Waits for everything that was put in `queue()`.
    void finish() const;

    [[nodiscard]] detail::DeviceState& state() const { return *state_; }
    bool operator==(const Device&) const = default;

private:
    static Device best_of_opencl(const DeviceOptions& options);

    explicit Device(std::shared_ptr<detail::DeviceState> state) : state_(std::move(state)) {}

    std::shared_ptr<detail::DeviceState> state_;
};

/// The name, or without one what $PELWAVE_DEVICE holds, or else "auto".
PELWAVE_API std::string wanted_device(std::string_view name = {});

/// How long one stage of a piece of work took, on the device or on the host.
struct StageTime {
    std::string name;
    double seconds = 0;
};

}  // namespace pelwave
