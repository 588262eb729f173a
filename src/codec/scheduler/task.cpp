#include "codec/scheduler/task.hpp"

#include "device/device_state.hpp"

namespace pelwave::detail {

Demand Demand::of(double samples, double device_bytes, const DeviceState& device, Loan loan) {
    // A full group keeps a GPU busy for longer than the driver takes over its commands.
    constexpr double group_samples = 50e6;
    constexpr double most_pictures = 128;
    constexpr double groups_in_working_set = 3;
    const auto working_set = static_cast<double>(device.working_set());
    const auto budget = static_cast<double>(device.budget());
    // Launches cost the host nothing, and a picture that is alone stays in its core's cache.
    const double least_weight = device.is_host() ? 1 : 1 / most_pictures;
    // On the host, memory that changes hands would leave its core's cache.
    if (device.is_host() || device_bytes > budget) loan = {};
    const double held = device_bytes - static_cast<double>(loan.bytes);
    const double in_working_set = held * groups_in_working_set + static_cast<double>(loan.bytes) * loan.borrowers;
    return {std::max({samples / group_samples, least_weight, in_working_set / working_set}),
            static_cast<std::uint64_t>(std::min(held, budget)), loan};
}

Demand& Demand::operator+=(const Demand& other) {
    weight += other.weight;
    device_bytes += other.device_bytes;
    loan = {loan.bytes + other.loan.bytes, std::max(loan.borrowers, other.loan.borrowers)};
    return *this;
}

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
