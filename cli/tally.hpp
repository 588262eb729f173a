#pragma once

#include <map>
#include <mutex>

#include "common.hpp"

namespace pelwave::cli {

struct Totals {
    std::uint64_t frames = 0;
    std::uint64_t skipped = 0;
    std::uint64_t failed = 0;
    std::uint64_t coded_bytes = 0;
    std::optional<double> least_psnr;
    /// What every frame is, or that they differ.
    std::string picture;
    std::map<std::string, std::uint64_t> frames_by_device;
    /// By turn. They grow with the clip, and so are all kept only for a JSON report.
    std::map<std::uint64_t, std::vector<std::string>> outputs;
    std::vector<std::string> errors;
};

struct FinishedFrame {
    std::uint64_t turn = 0;
    std::vector<std::string> outputs;
    std::string picture;
    std::uint64_t coded_bytes = 0;
    std::string device;
    std::optional<double> psnr;
};

/// Counts what any thread has done, and keeps its messages and the progress bar out of each other's way.
class Tally {
public:
    explicit Tally(const Settings& settings);

    void finish(const FinishedFrame& frame);
    void skip();
    void fail(const std::string& message);
    /// A warning that every frame brings is given only a few times.
    void warn(const std::string& file, const std::string& warning);

    /// These do nothing unless standard error is a terminal.
    void draw_progress(std::optional<std::uint64_t> expected_frames);
    void clear_progress();

    /// For when the threads have ended.
    [[nodiscard]] const Totals& totals() const { return totals_; }

private:
    void erase_bar();

    bool keeps_lists_;
    bool shows_progress_;
    std::mutex mutex_;
    Totals totals_;
    std::map<std::string, int> warnings_given_;
    /// Starts with the first finished frame, so that start-up does not spoil the rate.
    Stopwatch working_;
    bool bar_is_drawn_ = false;
};

}  // namespace pelwave::cli
