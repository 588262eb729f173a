#pragma once

#include <map>

#include "common.hpp"

namespace pelwave::cli {

/// Prints a run's errors, warnings and progress bar, and keeps them out of each other's way.
class RunDisplay {
public:
    /// With `names_every_file` no warning is held back.
    RunDisplay(const Settings& settings, bool names_every_file);

    void show_failure(const FileFailure& failure);
    /// A warning that every frame brings is given only a few times.
    void show_warning(const std::string& file, const std::string& warning);
    void count_unshown_warnings() const;
    /// Only for --json, since they grow with a clip.
    [[nodiscard]] const std::vector<std::string>& all_warnings() const { return all_warnings_; }

    /// Does nothing unless standard error is a terminal.
    void draw_bar(const FileProgress& progress);
    void erase_bar();

private:
    bool shows_progress_;
    bool keeps_warnings_;
    std::uint64_t most_repeats_;
    std::map<std::string, std::uint64_t> warning_counts_;
    std::vector<std::string> all_warnings_;
    bool bar_is_drawn_ = false;
};

}  // namespace pelwave::cli
