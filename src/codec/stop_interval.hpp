#pragma once

#include <cmath>

#include "codec/scheduler/task.hpp"
#include "device/device_state.hpp"

namespace pelwave::detail {

/// The most samples that may go to the device at once, if a core does so many in about a second. A stop is heard only
/// between launches, and what a GPU does in a moment takes a few cores many seconds.
inline double samples_between_stops(const Task& task, const DeviceState& device, double samples_per_core) {
    const bool can_stop = task.control.stop.stop_possible() || task.batch_stop.stop_possible();
    if (!can_stop || device.info().kind != DeviceKind::cpu) return HUGE_VAL;
    return samples_per_core * static_cast<double>(device.info().limits.compute_units);
}

}  // namespace pelwave::detail
