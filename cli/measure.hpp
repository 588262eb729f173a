#pragma once

#include <deque>

#include <pelwave/opencl_loader.hpp>

#include "common.hpp"

namespace pelwave::cli {

PELWAVE_OPENCL_FUNCTION(clEnqueueCopyBuffer);

/// The mean time of `work`, run again and again for `seconds` after one run that warms it up.
template <typename Work>
double mean_seconds(double seconds, Work&& work) {
    work();
    const Stopwatch stopwatch;
    int count = 0;
    do {
        work();
        ++count;
    } while (stopwatch.seconds() < seconds);
    return stopwatch.seconds() / count;
}

/// The same for work that is only queued, which runs `batch` times back to back, as it would in a program.
template <typename Work>
double mean_queued_seconds(const Device& device, double seconds, int batch, Work&& work) {
    const auto run_batch = [&] {
        for (int run = 0; run < batch; ++run) work();
        device.finish();
    };
    return mean_seconds(seconds, run_batch) / batch;
}

inline void check_call(cl_int status) {
    if (status == CL_SUCCESS) return;
    throw Error(ErrorKind::device, "the driver refused a copy (status " + std::to_string(status) + ")");
}

/// Queues the driver's own copy between two whole images of one shape, in buffers.
inline void copy_by_driver(const Image& source, const Image& target) {
    const std::vector<ImageTile> from = source.tiles();
    const std::vector<ImageTile> to = target.tiles();
    for (std::size_t tile = 0; tile < from.size(); ++tile) {
        check_call(clEnqueueCopyBuffer(source.device().queue(), from[tile].memory, to.at(tile).memory, 0, 0,
                                       from[tile].pitches.plane.count(), 0, nullptr, nullptr));
    }
}

template <typename Submit>
auto start_all(std::size_t lanes, Submit&& submit) {
    std::vector<decltype(submit(0))> started(lanes);
    for (std::size_t lane = 0; lane < lanes; ++lane) started[lane] = submit(lane);
    return started;
}

/// `submit(lane)` starts a frame and returns its future. No two frames in flight have the same lane.
template <typename Submit>
double frames_per_second(double seconds, std::size_t lanes, Submit&& submit) {
    const auto rate_over = [&](double duration) {
        std::deque<decltype(submit(0))> pending;
        const Stopwatch stopwatch;
        std::size_t count = 0;
        for (; count < lanes || stopwatch.seconds() < duration; ++count) {
            if (pending.size() == lanes) {
                pending.front().get();
                pending.pop_front();
            }
            pending.push_back(submit(count % lanes));
        }
        for (auto& frame : pending) frame.get();
        return static_cast<double>(count) / stopwatch.seconds();
    };
    // The first rounds make the plans and fill the pools.
    rate_over(0);
    rate_over(seconds / 2);
    return rate_over(seconds);
}

/// Bytes a second between pinned host memory and the device.
struct LinkSpeed {
    double upload;
    double download;
};

inline LinkSpeed measure_link(const Device& device, double seconds) {
    // So large that starting and ending a transfer count for less than a hundredth.
    const Shape shape{{8192, device.info().kind == DeviceKind::cpu ? 4096U : 16384U}, Format(SampleType::u8)};
    const HostImage host(device, shape);
    std::fill(host.bytes().begin(), host.bytes().end(), std::byte{1});
    const Image image(device, shape);
    const auto bytes = static_cast<double>(shape.packed_bytes());
    return {bytes / mean_seconds(seconds, [&] { upload(host.view(), image); }),
            bytes / mean_seconds(seconds, [&] { download(image, host.view()); })};
}

}  // namespace pelwave::cli
