#pragma once

#include <stop_token>

#include <nanobind/nanobind.h>

// While Python exits, it ends any other thread that asks for the GIL by unwinding its stack, which C++ frames do not
// survive. With these, such a thread sleeps until the process ends.
namespace pelwave::python {

namespace nb = nanobind;

/// Marks a thread as being at work in the library, where the exit must not destroy anything under it.
class AtWork {
public:
    AtWork();
    AtWork(const AtWork&) = delete;
    AtWork& operator=(const AtWork&) = delete;
    ~AtWork();
};

class WithoutGil {
public:
    WithoutGil();
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;
    ~WithoutGil();

private:
    PyThreadState* state_;
};

/// For any thread. It throws `ErrorKind::cancelled` if Python has gone.
class WithGil {
public:
    WithGil();
    WithGil(const WithGil&) = delete;
    WithGil& operator=(const WithGil&) = delete;
    ~WithGil();

private:
    PyGILState_STATE state_;
};

/// Python code lets go of the GIL at any point, so it is only called through this.
nb::object call_python(nb::handle function, const nb::tuple& arguments);

/// Whether Python is exiting while threads are still at work.
bool is_exiting_under_work();

/// Stops once Python has exited.
std::stop_token exit_token();

/// Once, when the module is imported.
void watch_exit();

}  // namespace pelwave::python
