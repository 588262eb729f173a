#pragma once

#include <array>
#include <span>

#include "image/kernel/bound_argument.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/kernel/reduction_results.hpp"
#include "image/planner/window.hpp"

namespace pelwave::detail {

class Variant;

struct CallOptions {
    bool has_footprint = false;
    std::array<int, 3> halo{};
    /// The most that a picture has.
    int planes = 1;
    /// The first tables, if they are on the device already. The arguments leave them out.
    std::vector<Buffer> ready_tables{};
    Halvings halvings{};
};

/// A kernel with the arguments that are not pictures, ready for the pieces of one piece of work.
class KernelCall {
public:
    /// `domain` is the size of the whole work.
    KernelCall(const PixelKernel& kernel, const std::vector<Argument>& arguments, const Extent& domain,
               const CallOptions& options = {});

    /// Takes a window for each picture, in the order of the parameters.
    void launch(const Region& region, std::span<const Window> windows);

    /// If there are reductions or buffers of the host's, or a read may have strayed, waits and delivers them.
    void finish() const;

private:
    void launch_in_fours(const Region& region, std::span<const Window> windows);
    void launch_planes(const Region& region, std::span<const Window> windows, int first_plane);
    void launch_variant(const Variant& variant, const Region& region, std::span<const Window> windows, int first_plane);

    const PixelKernel& kernel_;
    CallOptions options_;
    bool specialised_;
    std::vector<BoundArgument> values_;
    ReductionResults results_;
    /// Whether a launch of the current piece has been queued.
    bool has_begun_piece_ = false;
};

}  // namespace pelwave::detail
