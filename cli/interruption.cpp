#include "interruption.hpp"

#include <csignal>
#include <cstdio>
#include <thread>

#include <pelwave/stream.hpp>

namespace pelwave::cli {

namespace {

void die_by(int number) {
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    // A driver may have put in a handler of its own.
    std::signal(number, SIG_DFL);
    pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(number);
}

}  // namespace

void clean_up_on_interruption() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        // As under nohup.
        if (struct sigaction action{}; sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, number);
    }
    // All threads inherit the mask, so further signals wait until the files are gone.
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::thread([signals] {
        int number = 0;
        if (sigwait(&signals, &number) != 0) return;
        // The other threads now fail for want of their files, and must neither say so nor exit first.
        ftrylockfile(stderr);
        remove_temporary_files();
        die_by(number);
    }).detach();
}

}  // namespace pelwave::cli
