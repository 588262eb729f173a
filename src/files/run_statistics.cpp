#include "files/run_statistics.hpp"

#include <algorithm>

namespace pelwave::detail::files {

namespace {

double seconds_since(std::chrono::steady_clock::time_point start) {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace

void RunStatistics::finish(const FinishedFrame& frame) {
    const std::lock_guard lock(mutex_);
    const bool is_first = totals_.frames++ == 0;
    if (is_first) first_frame_ = Clock::now();
    totals_.picture = is_first || totals_.picture == frame.picture ? frame.picture : "pictures of several kinds";
    totals_.coded_bytes += frame.coded_bytes;
    if (frame.cap && frame.coded_bytes > totals_.largest_frame) {
        totals_.largest_frame = frame.coded_bytes;
        totals_.frame_cap = frame.cap;
    }
    if (frame.psnr) totals_.least_psnr = std::min(*frame.psnr, totals_.least_psnr.value_or(*frame.psnr));
    if (!frame.device.empty()) ++totals_.frames_by_device[frame.device];
    if (is_first || options_.list_outputs) outputs_[frame.index] = frame.outputs;
}

void RunStatistics::skip() {
    const std::lock_guard lock(mutex_);
    ++totals_.skipped;
}

void RunStatistics::fail(const FileFailure& failure) {
    const std::lock_guard lock(mutex_);
    totals_.failures.push_back(failure);
    if (options_.on_failure) callbacks_.post([this, failure] { options_.on_failure(failure); });
}

void RunStatistics::warn(const std::string& file, const std::string& warning) {
    if (options_.on_warning)
        callbacks_.post([this, line = std::pair(file, warning)] { options_.on_warning(line.first, line.second); });
}

FileProgress RunStatistics::progress() const {
    const std::lock_guard lock(mutex_);
    const double rate = totals_.frames > 1 ? static_cast<double>(totals_.frames - 1) / seconds_since(first_frame_) : 0;
    return {.frames = totals_.frames,
            .skipped = totals_.skipped,
            .failed = totals_.failures.size(),
            .frames_per_second = rate};
}

FileReport RunStatistics::report() const {
    const std::lock_guard lock(mutex_);
    FileReport report = totals_;
    for (const auto& [index, names] : outputs_) report.outputs.insert(report.outputs.end(), names.begin(), names.end());
    report.seconds = seconds_since(start_);
    return report;
}

}  // namespace pelwave::detail::files
