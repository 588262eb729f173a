#pragma once

#include "options.hpp"

namespace real_work {

/// Runs a program to its end, and gives the seconds that took. Throws, with the start of its output, if it fails.
double time_command(std::vector<std::string> words, const fs::path& log);

/// While one lives, Ctrl-C and `kill` only set a flag, so that gigabytes of scratch files are removed on the way out.
class DeferredSignals {
public:
    DeferredSignals();
    DeferredSignals(const DeferredSignals&) = delete;
    DeferredSignals& operator=(const DeferredSignals&) = delete;
    /// Raises a signal that came meanwhile.
    ~DeferredSignals();

    static void throw_if_pending();
};

}  // namespace real_work
