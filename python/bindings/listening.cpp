#include "listening.hpp"

#include <unistd.h>

#include <algorithm>
#include <future>
#include <vector>

namespace pelwave::python {

namespace {

struct RunningJob {
    explicit RunningJob(Job given) : job(std::move(given)) {}

    [[nodiscard]] bool has_ended() const { return end.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

    /// Returns whether it has ended.
    [[nodiscard]] bool wait_a_moment() const {
        const WithoutGil release;
        return end.wait_for(std::chrono::milliseconds(20)) == std::future_status::ready;
    }

    Job job;
    std::stop_source stop;
    /// Its destructor waits for the thread, so it comes last.
    std::future<void> end;
};

/// Guarded by the GIL, and never destroyed.
std::vector<std::shared_ptr<RunningJob>>& left_behind() {
    static auto& jobs = *new std::vector<std::shared_ptr<RunningJob>>;
    return jobs;
}

void hear_signals() {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void settle_left_behind() {
    // A copy, since other threads run meanwhile.
    for (const std::shared_ptr<RunningJob>& running : std::vector(left_behind())) {
        while (running->job.fills_callers_pictures && !running->wait_a_moment()) hear_signals();
        if (running->has_ended()) std::erase(left_behind(), running);
    }
}

void wind_down(const std::shared_ptr<RunningJob>& running, bool is_interrupted) {
    running->stop.request_stop();
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    while (!running->wait_a_moment()) {
        if (is_interrupted && std::chrono::steady_clock::now() > deadline) return left_behind().push_back(running);
    }
}

/// Only it hears signals.
bool is_main_thread() {
    return ::gettid() == ::getpid();
}

}  // namespace

void run_while_listening(Job job) {
    settle_left_behind();
    const auto running = std::make_shared<RunningJob>(std::move(job));
    const auto listen = [&] {
        if (running->job.listen && running->job.listen()) running->stop.request_stop();
    };
    listen();
    running->end = std::async(std::launch::async, [&own = *running, mark = std::make_unique<AtWork>()]() mutable {
        const std::unique_ptr<AtWork> until_the_end = std::move(mark);
        const std::stop_callback at_exit(exit_token(), [&] { own.stop.request_stop(); });
        own.job.work(own.stop.get_token());
    });
    bool is_in_handler = false;
    try {
        for (bool has_ended = false; !has_ended;) {
            has_ended = running->wait_a_moment();
            is_in_handler = true;
            hear_signals();
            is_in_handler = false;
            listen();
        }
    } catch (const nb::python_error& raised) {
        wind_down(running, is_in_handler || raised.matches(PyExc_KeyboardInterrupt));
        throw;
    } catch (...) {
        wind_down(running, false);
        throw;
    }
    running->end.get();
    issue_device_warnings();
}

void run_job(Job job, const Device& device, double samples) {
    // Such work takes some milliseconds at the least, and starting a thread a twentieth of one.
    const bool is_long = samples > (device.info().kind == DeviceKind::cpu ? 1 << 19 : 1 << 27);
    if (is_long && is_main_thread()) return run_while_listening(std::move(job));
    settle_left_behind();
    on_device([&] { job.work(is_long ? exit_token() : std::stop_token()); });
}

}  // namespace pelwave::python
