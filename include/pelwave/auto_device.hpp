#pragma once

#include <pelwave/device.hpp>
#include <pelwave/encode_options.hpp>
#include <pelwave/reader.hpp>

namespace pelwave {

// A cost is about the seconds that one core of the host would take. It is good to a factor of two or three.

PELWAVE_API double decoding_cost(const Reader& file, const Selection& selection = {});
PELWAVE_API double transcoding_cost(const Reader& file);
/// `sample_bytes` are those of all the picture's samples in memory.
PELWAVE_API double encoding_cost(double sample_bytes, BlockCoder coder);

/// Gives each piece of work to the host device or to a GPU, whichever is done sooner. The GPU's driver is started only
/// once the work has proved worth it, and meanwhile the host goes on. Any thread may use it.
class PELWAVE_API AutoDevice {
public:
    using GpuOpener = std::function<std::optional<Device>()>;

    /// $PELWAVE_DEVICE overrules the choice, and so does a build without the host device. `open_gpu` runs on another
    /// thread, and by default opens the best GPU if there is any.
    explicit AutoDevice(const DeviceOptions& options = {}, GpuOpener open_gpu = nullptr);
    AutoDevice(const AutoDevice&) = delete;
    AutoDevice& operator=(const AutoDevice&) = delete;
    ~AutoDevice();

    /// For work of that cost, after which the caller expects `cost_to_follow`. It waits for the driver only if the host
    /// would take longer over this work and what it was given before, or if much is to follow.
    Device choose(double cost, double cost_to_follow = 0);
    /// The same, but nothing where that would wait.
    std::optional<Device> choose_now(double cost, double cost_to_follow = 0);

    /// `Device::best()`, opened once. If that is a GPU, it is the one that `choose` gives.
    Device best();

    /// Waits for a driver that is starting, as the destructor does.
    void wait();

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Whether a device's name, or without one $PELWAVE_DEVICE, leaves the choice open: it is "auto" or empty.
PELWAVE_API bool names_auto_device(std::string_view name);

}  // namespace pelwave
