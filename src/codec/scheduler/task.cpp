#include "codec/scheduler/task.hpp"

namespace pelwave::detail {

void Task::fail_with_current_exception() {
    if (has_failed()) return;
    outcome.thrown = std::current_exception();
    try {
        throw;
    } catch (const Error& error) {
        outcome.error = error;
    } catch (const std::bad_alloc&) {
        outcome.error.emplace(ErrorKind::memory, "the host is out of memory");
    } catch (const std::exception& error) {
        outcome.error.emplace(ErrorKind::file, error.what());
    } catch (...) {
        outcome.error.emplace(ErrorKind::file, "a source, sink or callback threw an exception");
    }
}

void Task::throw_if_cancelled() const {
    if (control.stop.stop_requested() || batch_stop.stop_requested()) throw Error(ErrorKind::cancelled, "cancelled");
}

void Task::report_progress(double share) {
    if (!control.on_progress || share <= progress_) return;
    progress_ = share;
    control.on_progress(share);
}

}  // namespace pelwave::detail
