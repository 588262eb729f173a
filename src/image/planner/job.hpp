#pragma once

#include <span>

#include "image/planner/window.hpp"

namespace pelwave::detail {

/// For a picture that can be one.
Input input_of(const Picture& picture);
Output output_of(const Picture& picture);

/// The same pixels as a picture of their own.
Picture cropped(const Picture& picture, const Box& box);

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

/// One run of a job.
struct Launches {
    /// Queues a piece's work in the device's own queue. It may throw for lack of memory, before it changes anything.
    std::function<void(const Region& piece, std::span<const Window> windows)> run;
    /// After the last piece.
    std::function<void()> finish = [] {};
};

struct KernelWork;

/// Work that can be done piece by piece. The planner gives each piece a window of every operand: a part of an image as
/// it lies, if it can, and otherwise a staging buffer that it fills or empties.
struct Job {
    Extent domain;
    std::vector<Operand> operands{};
    /// A job that can become a step of an expression owns all that its functions use, since it may start at any time.
    std::function<Launches()> start{};
    /// The most that `run` allocates.
    std::function<std::uint64_t(const Region& piece)> scratch_bytes{};
    /// Pieces start at multiples of this.
    std::int64_t column_granule = 1;
    /// Whether `run` takes only windows that `plain_patch` would give.
    bool needs_plain_windows = false;
    /// Whether it gives more than pictures, as a reduction does.
    bool has_side_results = false;
    std::string name{};
    /// Set if it is one pixel kernel of a kind that can be fused with others.
    std::shared_ptr<const KernelWork> kernel = nullptr;

    [[nodiscard]] bool streams() const;
};

void check_operands(const Device& device, const Job& job);

/// Cuts the job to fit the tiles, the largest allocation and the budget, and runs it, along with the expressions that
/// it reads. If its output is an expression, it is only kept there.
void run_job(const Device& device, Job job);

}  // namespace pelwave::detail
