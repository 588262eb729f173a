#include "gil.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <pelwave/error.hpp>
#include <pelwave/stream.hpp>

namespace pelwave::python {

namespace {

std::atomic<int> threads_at_work = 0;

std::stop_source& exit_source() {
    static auto& source = *new std::stop_source;
    return source;
}

/// A destructor stops the unwinding, since catching it is fatal within another handler. Inlined into a function that
/// must not throw, it might not be run.
template <typename Call>
[[gnu::noinline]] void call_or_sleep(Call call) {
    struct Guard {
        ~Guard() {
            while (!has_returned) ::pause();
        }
        bool has_returned = false;
    } guard;
    call();
    guard.has_returned = true;
}

/// Runs after the interpreter's end, and before the C library's exit handlers.
void stop_remaining_work() {
    if (threads_at_work == 0) return;
    exit_source().request_stop();
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(300);
    while (threads_at_work > 0 && std::chrono::steady_clock::now() < deadline)
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    if (threads_at_work == 0) return;
    remove_temporary_files();
#ifdef __GLIBC__
    // A launch cannot be stopped, and the driver's own exit handlers would free what it uses.
    const auto end_at_once = [](int status, void* /*argument*/) {
        static_cast<void>(std::fflush(nullptr));
        std::_Exit(status);
    };
    ::on_exit(end_at_once, nullptr);
#endif
}

}  // namespace

AtWork::AtWork() {
    ++threads_at_work;
}

AtWork::~AtWork() {
    --threads_at_work;
}

WithoutGil::WithoutGil() {
    ++threads_at_work;
    state_ = PyEval_SaveThread();
}

WithoutGil::~WithoutGil() {
    --threads_at_work;
    call_or_sleep([this] { PyEval_RestoreThread(state_); });
}

WithGil::WithGil() {
    if (Py_IsInitialized() == 0 && PyGILState_GetThisThreadState() == nullptr)
        throw Error(ErrorKind::cancelled, "cancelled, since Python is exiting");
    call_or_sleep([this] { state_ = PyGILState_Ensure(); });
}

WithGil::~WithGil() {
    PyGILState_Release(state_);
}

nb::object call_python(nb::handle function, const nb::tuple& arguments) {
    PyObject* result = nullptr;
    call_or_sleep([&] { result = PyObject_CallObject(function.ptr(), arguments.ptr()); });
    if (result == nullptr) throw nb::python_error();
    return nb::steal(result);
}

bool is_exiting_under_work() {
    return threads_at_work > 0 && Py_IsInitialized() == 0;
}

std::stop_token exit_token() {
    return exit_source().get_token();
}

void watch_exit() {
    // A forked child has none of its parent's other threads.
    pthread_atfork(nullptr, nullptr, [] { threads_at_work = 0; });
    Py_AtExit(stop_remaining_work);
}

}  // namespace pelwave::python
