#pragma once

#include <functional>
#include <stop_token>

#include <pelwave/device.hpp>

#include "process.hpp"

namespace pelwave::python {

/// Work that Ctrl-C can interrupt. A launch cannot be stopped, so the call may return while the work winds down.
struct Job {
    /// Runs without the GIL and is destroyed with it. It must own all that it uses, since it may outlast the call.
    std::function<void(const std::stop_token&)> work;
    /// Later jobs then wait for it, so that it cannot overwrite their results.
    bool fills_callers_pictures = false;
    /// Called with the GIL before the work, often during it and after it. It returns whether to stop.
    std::function<bool()> listen = nullptr;
};

/// Gives the work a thread of its own, so that this one hears Ctrl-C wherever the work waits.
void run_while_listening(Job job);

/// The same, unless so many samples take the device too little time to be worth a thread.
void run_job(Job job, const Device& device, double samples);

}  // namespace pelwave::python
