#pragma once

#include <span>

#include "image/planner/window.hpp"

namespace pelwave::detail {

/// A picture's part in a job.
struct Operand {
    Picture picture;
    bool is_output = false;
    /// What a piece of the domain reads or writes; if empty, the same pixels. The pieces of an output do not overlap.
    std::function<Region(const Region& piece)> region_for{};
    Border border = Border::clamp;
    /// Keeps the work from reaching the picture where it lies.
    bool always_staged = false;

    [[nodiscard]] Shape shape() const { return shape_of(picture); }
    /// Null unless it is a view of either kind.
    [[nodiscard]] const HostView* host_view() const;
};

/// Work that can be done piece by piece. The planner gives each piece a window of every operand: a part of an image as
/// it lies, if it can, and otherwise a staging buffer that it fills or empties.
struct Job {
    Extent domain;
    std::vector<Operand> operands{};
    /// Queues a piece's work in the device's own queue. It may throw for lack of memory, before it changes anything.
    std::function<void(const Region& piece, std::span<const Window> windows)> run{};
    /// The most that `run` allocates.
    std::function<std::uint64_t(const Region& piece)> scratch_bytes{};
    /// Pieces start at multiples of this.
    std::int64_t column_granule = 1;
    /// Whether `run` takes only windows that `plain_patch` would give.
    bool needs_plain_windows = false;

    [[nodiscard]] bool streams() const;
};

/// Cuts the job to fit the tiles, the largest allocation and the budget, and runs it.
void run_job(const Device& device, Job job);

}  // namespace pelwave::detail
