#pragma once

#include <algorithm>

#include <pelwave/error.hpp>

namespace pelwave::detail {

/// Fits work into device memory: estimates, halves, and retries. Estimates can be wrong and other programs take memory,
/// so work that runs out lowers the limit for all that follows.
class Splitter {
public:
    /// In the unit of the estimates.
    explicit Splitter(double limit) : limit_(limit) {}

    [[nodiscard]] double limit() const { return limit_; }

    /// Returns whether `work` succeeded. If it ran out of memory and `recover` returns true, only cheaper work fits
    /// from now on. Every other failure is thrown.
    template <typename Work, typename Recover>
    bool attempt(double cost, Work&& work, Recover&& recover) {
        try {
            work();
            return true;
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::memory || !recover()) throw;
            limit_ = std::min(limit_, 0.75 * cost);
            return false;
        }
    }

    /// Does a part of some work, in order. `work` has:
    /// - `cost(part)`, the estimate;
    /// - `halves(part)`, an optional pair, with nothing for a part that gains nothing by halving;
    /// - `run(part)`, which may run out of memory;
    /// - `recover()`, which frees what a failed run holds, and returns whether the part may be run again.
    template <typename Part, typename Work>
    void run(const Part& part, Work& work) {
        const double cost = work.cost(part);
        decltype(work.halves(part)) halves;
        if (cost > limit_) halves = work.halves(part);
        if (!halves) {
            const auto can_halve = [&] { return work.recover() && (halves = work.halves(part)).has_value(); };
            if (attempt(
                    cost, [&] { work.run(part); }, can_halve))
                return;
        }
        run(halves->first, work);
        run(halves->second, work);
    }

private:
    double limit_;
};

}  // namespace pelwave::detail
