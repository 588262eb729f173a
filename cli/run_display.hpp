#pragma once

#include <map>

#include "common.hpp"

namespace pelwave::cli {

/// Prints a run's errors, warnings and progress bar, and keeps them out of each other's way.
class RunDisplay {
public:
    explicit RunDisplay(const Settings& settings);

    void show_failure(const FileFailure& failure);
    /// A warning that every frame brings is given only a few times.
    void show_warning(const std::string& file, const std::string& warning);

    /// Does nothing unless standard error is a terminal.
    void draw_bar(const FileProgress& progress);
    void erase_bar();

private:
    bool shows_progress_;
    std::map<std::string, int> warnings_given_;
    bool bar_is_drawn_ = false;
};

}  // namespace pelwave::cli
