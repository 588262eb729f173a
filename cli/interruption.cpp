#include "interruption.hpp"

#include <atomic>
#include <csignal>

namespace pelwave::cli {

namespace {

std::atomic<int> caught_signal = 0;

}  // namespace

void catch_interruptions() {
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        const auto note = [](int caught) {
            caught_signal = caught;
            std::signal(caught, SIG_DFL);
        };
        if (std::signal(number, note) == SIG_IGN) std::signal(number, SIG_IGN);
    }
}

bool is_interrupted() {
    return caught_signal != 0;
}

void die_by_interruption() {
    std::signal(caught_signal, SIG_DFL);
    std::raise(caught_signal);
}

}  // namespace pelwave::cli
