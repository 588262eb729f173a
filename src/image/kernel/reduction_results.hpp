#pragma once

#include <pelwave/kernel.hpp>

#include "device/queue.hpp"
#include "image/kernel/signature.hpp"

namespace pelwave::detail {

/// The counters that a kernel's reductions add to, after a first one that tells of a stray read.
class ReductionResults {
public:
    /// Sums and ranges are kept apart for each group of four planes.
    void add(const Parameter& parameter, const Argument& result, int plane_groups);
    [[nodiscard]] bool empty() const { return reductions_.empty(); }

    /// Takes the counters' memory, so that the planner does not count on it.
    void allocate(DeviceState& device);
    /// Sets them to zero, the first time.
    void begin(Queue& queue);
    [[nodiscard]] bool has_begun() const { return has_begun_; }

    /// Null before `begin`.
    [[nodiscard]] KernelArgument argument() const;
    /// For each reduction, its first counter and how many it has.
    [[nodiscard]] std::vector<cl_uint2> places(int plane_group) const;

    /// Waits for the queue and fills in the results. Returns false after a stray read.
    bool deliver(Queue& queue) const;

private:
    struct Reduction {
        Role role;
        std::variant<Sums*, Ranges*, Counts*> result;
        std::size_t first;
        std::size_t counters_in_group;
        std::size_t groups;
    };

    std::vector<Reduction> reductions_;
    std::size_t counters_ = 1;
    Buffer buffer_;
    bool has_begun_ = false;
};

}  // namespace pelwave::detail
