#include "tally.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

namespace pelwave::cli {

namespace {

std::string progress_line(std::uint64_t done, std::optional<std::uint64_t> expected, double rate) {
    constexpr std::uint64_t bar_width = 24;
    const std::string speed = rate > 0 ? fmt::format(", {:.1f} frames/s", rate) : "";
    if (!expected) return fmt::format("{} frames{}", done, speed);
    const std::uint64_t total = std::max({*expected, done, std::uint64_t{1}});
    std::string line =
        fmt::format("[{:.<{}}] {}/{}{}", std::string(bar_width * done / total, '#'), bar_width, done, total, speed);
    if (rate <= 0) return line;
    const auto left = static_cast<std::uint64_t>(std::ceil(static_cast<double>(total - done) / rate));
    return fmt::format("{}, {}:{:02}:{:02} left", line, left / 3600, left / 60 % 60, left % 60);
}

std::size_t terminal_columns() {
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Tally::Tally(const Settings& settings)
    : keeps_lists_(settings.json), shows_progress_(!settings.quiet && isatty(STDERR_FILENO) != 0) {}

void Tally::finish(const FinishedFrame& frame) {
    const std::lock_guard lock(mutex_);
    const bool is_first = totals_.frames++ == 0;
    if (is_first) working_ = {};
    totals_.picture = is_first || totals_.picture == frame.picture ? frame.picture : "pictures of several kinds";
    totals_.coded_bytes += frame.coded_bytes;
    if (frame.psnr) totals_.least_psnr = std::min(*frame.psnr, totals_.least_psnr.value_or(*frame.psnr));
    ++totals_.frames_by_device[frame.device];
    if (is_first || keeps_lists_) totals_.outputs[frame.turn] = frame.outputs;
}

void Tally::skip() {
    const std::lock_guard lock(mutex_);
    ++totals_.skipped;
}

void Tally::fail(const std::string& message) {
    const std::lock_guard lock(mutex_);
    ++totals_.failed;
    if (keeps_lists_) totals_.errors.push_back(message);
    erase_bar();
    fmt::print(stderr, "pelwave: {}\n", printable(message));
}

void Tally::warn(const std::string& file, const std::string& warning) {
    constexpr int most = 3;
    const std::lock_guard lock(mutex_);
    int& given = warnings_given_[warning];
    if (given == most) return;
    erase_bar();
    cli::warn(file, ++given == most ? warning + " (this is not said again)" : warning);
}

void Tally::draw_progress(std::optional<std::uint64_t> expected_frames) {
    if (!shows_progress_) return;
    const std::lock_guard lock(mutex_);
    const double rate = totals_.frames > 1 ? static_cast<double>(totals_.frames - 1) / working_.seconds() : 0;
    const std::string line = progress_line(totals_.frames + totals_.skipped + totals_.failed, expected_frames, rate);
    fmt::print(stderr, "\r{}\x1B[K", line.substr(0, terminal_columns() - 1));
    bar_is_drawn_ = true;
}

void Tally::clear_progress() {
    const std::lock_guard lock(mutex_);
    erase_bar();
}

void Tally::erase_bar() {
    if (std::exchange(bar_is_drawn_, false)) fmt::print(stderr, "\r\x1B[K");
}

}  // namespace pelwave::cli
