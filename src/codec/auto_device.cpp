#include <pelwave/auto_device.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <future>
#include <mutex>

#include <fmt/core.h>

#include <pelwave/error.hpp>
#include <pelwave/opencl_loader.hpp>
#include <pelwave/parallel.hpp>

#include "device/device_choice.hpp"
#include "device/discovery.hpp"

namespace pelwave {

using namespace detail;

namespace {

using Seconds = std::chrono::duration<double>;

/// NVIDIA's driver takes 0.3 to 0.6 s to start. With all cores busy, the host does work of this cost a core in that
/// time.
constexpr double seconds_worth_a_driver = 0.22;
/// While it starts, the host takes no more than it can finish in this time.
constexpr double most_host_backlog = 0.15;
/// Busy cores make the driver's start several times longer. So of work that is known to be large, the host takes only
/// this much a core.
constexpr double most_host_lead = 0.005;
/// A GPU's commands alone take longer than one core does over less.
constexpr double least_cost_for_gpu = 1e-3;

/// Asking OpenCL would load every driver, which for PoCL takes 100 MB and a tenth of a second.
bool may_have_gpu() {
    std::error_code ignored;
    return std::ranges::any_of(
        std::array{"/dev/nvidiactl", "/dev/kfd", "/dev/dri", "/dev/dxg", "/dev/mali0", "/dev/kgsl-3d0"},
        [&](const char* node) { return std::filesystem::exists(node, ignored); });
}

bool has_usable_gpu() {
    return may_have_gpu() && std::ranges::any_of(offered_devices(), [](const DeviceInfo& info) {
               return info.kind == DeviceKind::gpu && info.problem.empty();
           });
}

double sample_count(const FileInfo& file) {
    double samples = 0;
    for (const ComponentInfo& component : file.components) samples += static_cast<double>(component.extent.pixels());
    return samples;
}

}  // namespace

double decoding_cost(const Reader& file, const Selection& selection) {
    const FileInfo whole = file.header();
    double share = std::pow(4, -std::clamp(selection.reduce, 0, 32));
    if (const auto& region = selection.region) {
        share *= std::min(1.0, static_cast<double>(region->width) * static_cast<double>(region->height) /
                                   static_cast<double>(whole.extent.pixels()));
    }
    const double per_byte = whole.coder == BlockCoder::ht ? 4e-9 : 70e-9;
    const double per_sample = selection.is_finished() ? 10e-9 : 1.5e-9;
    return share * (per_sample * sample_count(whole) + per_byte * static_cast<double>(whole.bytes));
}

double transcoding_cost(const Reader& file) {
    const FileInfo whole = file.header();
    return 3e-9 * sample_count(whole) + 75e-9 * static_cast<double>(whole.bytes);
}

double encoding_cost(double sample_bytes, BlockCoder coder) {
    return sample_bytes * (coder == BlockCoder::ht ? 3e-9 : 35e-9);
}

bool names_auto_device(std::string_view name) {
    return names_device(wanted_device(name), "auto");
}

struct AutoDevice::State {
    DeviceOptions options;
    GpuOpener open_gpu;
    const bool is_overruled;
    std::mutex mutex{};
    /// The host, or the one device if the choice is overruled.
    std::optional<Device> first = std::nullopt;
    double cost_so_far = 0;
    double lead_so_far = 0;
    std::shared_future<std::optional<Device>> gpu{};
    /// When the host should be done with what it was given while the driver starts.
    std::chrono::time_point<std::chrono::steady_clock, Seconds> host_is_free{};
    /// It has a mutex of its own, since opening it takes long.
    std::optional<Device> best = std::nullopt;
    std::mutex best_mutex{};

    Device open_best() {
        const std::lock_guard lock(best_mutex);
        if (!best) best = Device::best(options);
        return *best;
    }

    std::optional<Device> open_or_warn() {
        try {
            if (open_gpu) return open_gpu();
            return has_usable_gpu() && open_best().info().kind == DeviceKind::gpu ? best : std::nullopt;
        } catch (const Error& error) {
            if (options.on_warning)
                options.on_warning(fmt::format("the host goes on without the GPU: {}", error.what()));
            return std::nullopt;
        }
    }
};

AutoDevice::AutoDevice(const DeviceOptions& options, GpuOpener open_gpu)
    : state_(new State{options, std::move(open_gpu), !names_auto_device("") || !Device::host_info().problem.empty()}) {}

AutoDevice::~AutoDevice() {
    wait();
}

void AutoDevice::wait() {
    std::unique_lock lock(state_->mutex);
    const std::shared_future gpu = state_->gpu;
    lock.unlock();
    if (gpu.valid()) gpu.wait();
}

Device AutoDevice::best() {
    Device device = state_->open_best();
    const std::lock_guard lock(state_->mutex);
    if (!state_->gpu.valid() && device.info().kind == DeviceKind::gpu) {
        std::promise<std::optional<Device>> opened;
        opened.set_value(device);
        state_->gpu = opened.get_future();
    }
    return device;
}

Device AutoDevice::choose(double cost, double cost_to_follow) {
    if (const std::optional<Device> device = choose_now(cost, cost_to_follow)) return *device;
    std::unique_lock lock(state_->mutex);
    const std::shared_future gpu = state_->gpu;
    lock.unlock();
    return gpu.get().value_or(*state_->first);
}

std::optional<Device> AutoDevice::choose_now(double cost, double cost_to_follow) {
    State& state = *state_;
    const std::lock_guard lock(state.mutex);
    if (!state.first) state.first = state.is_overruled ? state.open_best() : Device::host(state.options);
    if (state.is_overruled || cost + cost_to_follow < least_cost_for_gpu || opencl::is_inherited()) return state.first;

    const auto cores = static_cast<double>(host_threads());
    state.cost_so_far += cost;
    if (!state.gpu.valid()) {
        if (state.cost_so_far + cost_to_follow < seconds_worth_a_driver * cores) return state.first;
        state.gpu = std::async(std::launch::async, [&state] { return state.open_or_warn(); });
    }
    if (state.gpu.wait_for(Seconds(0)) == std::future_status::ready) return state.gpu.get().value_or(*state.first);
    if (cost_to_follow >= seconds_worth_a_driver * cores) {
        state.lead_so_far += cost / cores;
        return state.lead_so_far < most_host_lead ? state.first : std::nullopt;
    }
    const decltype(state.host_is_free) now = std::chrono::steady_clock::now();
    const auto done = std::max(state.host_is_free, now) + Seconds(cost / cores);
    if (done - now >= Seconds(most_host_backlog)) return std::nullopt;
    state.host_is_free = done;
    return state.first;
}

}  // namespace pelwave
