#include "run_display.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "flag_advice.hpp"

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

RunDisplay::RunDisplay(const Settings& settings, bool names_every_file)
    : shows_progress_(!settings.quiet && isatty(STDERR_FILENO) != 0),
      keeps_warnings_(settings.json),
      most_repeats_(names_every_file ? UINT64_MAX : 3) {}

void RunDisplay::show_failure(const FileFailure& failure) {
    erase_bar();
    fmt::print(stderr, "pelwave: {}\n", printable(with_flags(failure.error.what())));
}

void RunDisplay::show_warning(const std::string& file, const std::string& warning) {
    const std::string text = with_flags(warning);
    if (keeps_warnings_) all_warnings_.push_back(file + ": " + text);
    if (++warning_counts_[text] > most_repeats_) return;
    erase_bar();
    warn(file, text);
}

void RunDisplay::count_unshown_warnings() const {
    for (const auto& [text, count] : warning_counts_) {
        if (count > most_repeats_) warn(fmt::format("{} more, which --json names", count - most_repeats_), text);
    }
}

void RunDisplay::draw_bar(const FileProgress& progress) {
    if (!shows_progress_) return;
    const std::string line = progress_line(progress.done(), progress.expected, progress.frames_per_second);
    fmt::print(stderr, "\r{}\x1B[K", line.substr(0, terminal_columns() - 1));
    bar_is_drawn_ = true;
}

void RunDisplay::erase_bar() {
    if (std::exchange(bar_is_drawn_, false)) fmt::print(stderr, "\r\x1B[K");
}

}  // namespace pelwave::cli
