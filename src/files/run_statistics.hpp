#pragma once

#include <chrono>
#include <map>
#include <mutex>

#include "files/callback_queue.hpp"

namespace pelwave::detail::files {

/// Which frame of which input file, both from 0.
struct FrameIndex {
    std::size_t file = 0;
    std::uint64_t frame = 0;

    auto operator<=>(const FrameIndex&) const = default;
};

struct FinishedFrame {
    FrameIndex index;
    std::vector<std::string> outputs;
    std::string picture;
    std::uint64_t coded_bytes = 0;
    std::string device;
    std::optional<double> psnr;
    std::optional<std::uint64_t> cap;
};

/// Counts what any thread has done, and passes its failures and warnings on to the caller.
class RunStatistics {
public:
    RunStatistics(const FileOptions& options, CallbackQueue& callbacks) : options_(options), callbacks_(callbacks) {}

    void finish(const FinishedFrame& frame);
    void skip();
    void fail(const FileFailure& failure);
    void warn(const std::string& file, const std::string& warning);

    /// The counts and the rate.
    [[nodiscard]] FileProgress progress() const;
    /// All that the frames tell, and the time so far.
    [[nodiscard]] FileReport report() const;

private:
    using Clock = std::chrono::steady_clock;

    const FileOptions& options_;
    CallbackQueue& callbacks_;
    mutable std::mutex mutex_;
    FileReport totals_;
    std::map<FrameIndex, std::vector<std::string>> outputs_;
    Clock::time_point start_ = Clock::now();
    /// The rate counts from here, so that start-up does not spoil it.
    Clock::time_point first_frame_;
};

}  // namespace pelwave::detail::files
