#pragma once

#include <future>
#include <stop_token>

#include "process.hpp"

namespace pelwave::python {

/// Gives `work(stop)` a thread of its own, so that this one hears Ctrl-C wherever the work waits. `listen()` is called
/// before it, often during it and after it, and returns whether to stop.
template <typename Listen, typename Work>
auto run_while_listening(Listen listen, Work work) {
    std::stop_source stop;
    const auto ask_python = [&] {
        if (PyErr_CheckSignals() != 0) throw nb::python_error();
        if (listen()) stop.request_stop();
    };
    ask_python();
    auto result = on_device([&] { return std::async(std::launch::async, work, stop.get_token()); });
    try {
        for (bool has_ended = false; !has_ended;) {
            has_ended =
                on_device([&] { return result.wait_for(std::chrono::milliseconds(20)); }) == std::future_status::ready;
            ask_python();
        }
    } catch (...) {
        stop.request_stop();
        const nb::gil_scoped_release release;
        result.wait();
        throw;
    }
    return result.get();
}

}  // namespace pelwave::python
