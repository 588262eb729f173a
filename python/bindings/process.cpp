#include "process.hpp"

#include <pthread.h>

#include <atomic>

namespace pelwave::python {

namespace {

std::atomic<bool> driver_is_inherited = false;

}  // namespace

bool has_inherited_driver() {
    return driver_is_inherited;
}

void claim_driver() {
    [[maybe_unused]] static const int watch = pthread_atfork(nullptr, nullptr, [] { driver_is_inherited = true; });
    if (!driver_is_inherited) return;
    throw ForkError(
        "this process was forked after OpenCL had started, which no driver survives; start workers with spawn, as in "
        "multiprocessing.get_context('spawn')");
}

}  // namespace pelwave::python
