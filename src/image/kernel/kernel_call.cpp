#include "image/kernel/kernel_call.hpp"

#include <algorithm>
#include <bit>

#include "device/device_state.hpp"
#include "image/kernel/variant.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Several rows, so that those of a halo are near each other in the cache.
Extent group_size(const DeviceLimits& limits, bool is_one_row, bool is_tall) {
    const std::size_t items = std::min<std::size_t>(256, std::bit_floor(limits.work_group_size));
    const std::size_t width = is_one_row ? items : std::min<std::size_t>(is_tall ? 8 : 64, items);
    return {width, items / width};
}

/// Pixels read from a halo or footprint cost less than the first, since they are in the cache.
std::uint64_t cycles_of_pixel(const CallOptions& options, const Region& region, std::span<const Window> windows) {
    std::uint64_t reads = 1;
    for (const int halo : options.halo) reads *= 1 + 2 * static_cast<std::uint64_t>(std::min(halo, 1024));
    if (options.has_footprint) {
        for (const Window& window : windows)
            reads = std::max<std::uint64_t>(reads, extent_of(window.region).pixels() / extent_of(region).pixels());
    }
    return cycles::of_sample + reads * cycles::of_sample / 8;
}

bool share_memory(std::span<const Window> windows) {
    return std::ranges::any_of(windows, [&](const Window& window) {
        const auto is_same = [&](const Window& other) { return other.patch.memory == window.patch.memory; };
        return std::ranges::count_if(windows, is_same) > 1;
    });
}

/// Beside a halved picture, runs start at even places.
Region from_whole_pairs(Region region, const Halvings& halvings) {
    for (int axis = 0; axis < 2; ++axis) region[axis].begin += halvings.most(axis) > 0 ? region[axis].begin % 2 : 0;
    return region;
}

}  // namespace

KernelCall::KernelCall(const PixelKernel& kernel, const std::vector<Argument>& arguments, const Extent& domain,
                       const CallOptions& options)
    : kernel_(kernel),
      options_(options),
      specialised_(!kernel.device().is_host() && options.halvings.most(0) <= 1 && options.halvings.most(1) <= 1 &&
                   domain.pixels() >= kernel.device().state().options().specialise_from_pixels) {
    DeviceState& device = kernel.device().state();
    auto argument = arguments.begin();
    auto ready_table = options.ready_tables.begin();
    for (const Parameter& parameter : kernel.signature().parameters) {
        if (parameter.is_reduction()) results_.add(parameter, *argument++, divide_up(options.planes, 4));
        if (!parameter.is_numbers()) continue;
        if (parameter.role == Role::table && ready_table != options.ready_tables.end()) {
            values_.emplace_back(*ready_table++);
        } else {
            values_.emplace_back(kernel.device(), parameter, *argument++);
        }
    }
    if (!results_.empty() || kernel.options().check_reads) results_.allocate(device);
    if (!results_.empty()) results_.begin(device.queue());
}

void KernelCall::launch(const Region& region, std::span<const Window> windows) {
    has_begun_piece_ = false;
    try {
        launch_in_fours(region, windows);
    } catch (const Error& error) {
        // A piece that lacks memory is done again, which would count some pixels twice, or change them twice in place.
        const bool has_buffers = std::ranges::count(kernel_.signature().parameters, Role::buffer, &Parameter::role) > 0;
        if (error.kind() == ErrorKind::memory && has_begun_piece_ &&
            (!results_.empty() || has_buffers || share_memory(windows)))
            throw Error(ErrorKind::device, error.what());
        throw;
    }
}

void KernelCall::launch_in_fours(const Region& region, std::span<const Window> windows) {
    int planes = 1;
    for (const Window& window : windows) planes = std::max(planes, window.patch.shape.planes);
    if (planes <= 4) return launch_planes(region, windows, 0);
    for (int first = 0; first < planes; first += 4) {
        std::vector<Window> four(windows.begin(), windows.end());
        for (Window& window : four) {
            if (window.patch.shape.planes == planes)
                window.patch = window.patch.planes(first, std::min(4, planes - first));
        }
        launch_planes(region, four, first);
    }
}

void KernelCall::launch_planes(const Region& region, std::span<const Window> windows, int first_plane) {
    Region inner = specialised_ ? from_whole_pairs(region, options_.halvings) : region;
    const Variant variant(kernel_, options_, specialised_, inner, windows);
    // Reads at constant distances are proved right by the compiler, for the ragged edges too, and need no waiting for.
    Queue& queue = kernel_.device().state().queue();
    if (kernel_.options().check_reads && queue.local_bytes(variant.name()) >= stray_mark_bytes) results_.begin(queue);
    if (!specialised_) return launch_variant(variant, region, windows, first_plane);

    inner.x.end -= inner.x.size() % variant.run();
    inner.y.end -= inner.y.size() % variant.run_rows();
    launch_variant(variant, inner, windows, first_plane);
    for (const Region& edge : {Region{{region.x.begin, inner.x.begin}, region.y, region.z},
                               Region{{inner.x.end, region.x.end}, region.y, region.z},
                               Region{inner.x, {region.y.begin, inner.y.begin}, region.z},
                               Region{inner.x, {inner.y.end, region.y.end}, region.z}}) {
        if (extent_of(edge).pixels() == 0) continue;
        launch_variant({kernel_, options_, false, edge, windows}, edge, windows, first_plane);
    }
}

void KernelCall::launch_variant(const Variant& variant, const Region& region, std::span<const Window> windows,
                                int first_plane) {
    if (extent_of(region).pixels() == 0) return;
    PixelJob job{};
    job.plane = first_plane;
    for (int axis = 0; axis < 3; ++axis) {
        job.begin[axis] = static_cast<std::int32_t>(region[axis].begin);
        job.end[axis] = static_cast<std::int32_t>(region[axis].end);
        job.halo[axis] = options_.halo.at(axis);
    }
    const std::vector<cl_uint2> places = results_.places(first_plane / 4);
    std::vector<KernelArgument> arguments{job, results_.argument()};
    for (std::size_t index = 0; index < windows.size(); ++index) {
        // A piece may have no pixel of a smaller output.
        const Buffer& memory = windows[index].patch.memory;
        arguments.push_back(memory ? KernelArgument(memory) : KernelArgument(nullptr, sizeof(cl_mem)));
        arguments.emplace_back(variant.accesses()[index]);
    }
    for (const BoundArgument& value : values_) arguments.push_back(value.get());
    for (const cl_uint2& place : places) arguments.emplace_back(place);

    DeviceState& device = kernel_.device().state();
    const DeviceLimits& limits = device.info().limits;
    const Extent size = extent_of(region);
    const Extent group = group_size(limits, variant.is_specialised() && size.height == 1, kernel_.reads_across_rows());
    const std::size_t runs = divide_up<std::size_t>(size.width, variant.run());
    const std::size_t resident_items = 2048 * limits.compute_units;
    const std::size_t rows_per_item =
        results_.empty()
            ? variant.run_rows()
            : std::clamp<std::size_t>(runs * size.height * size.depth / (4 * resident_items), variant.run_rows(), 64);

    const std::uint64_t group_cycles =
        group.pixels() * variant.run() * rows_per_item * cycles_of_pixel(options_, region, windows);
    const std::size_t columns = divide_up(runs, group.width);
    const std::size_t bands =
        std::max<std::size_t>(device.queue().watchdog().groups_per_launch(group_cycles, group.pixels()) / columns, 1);
    const std::size_t band_rows = group.height * rows_per_item;

    // NVIDIA's grids have at most 65535 groups along y and z, and the rows of a launch are whole runs of up to four.
    constexpr std::size_t most_groups = 65532;
    const std::size_t most_rows =
        std::min(most_groups * group.height, round_up<std::size_t>(std::min(bands, most_groups) * band_rows, 4));
    const std::size_t most_slices = std::clamp<std::size_t>(bands / divide_up(size.height, band_rows), 1, most_groups);
    for (std::size_t z = 0; z < size.depth; z += most_slices) {
        for (std::size_t y = 0; y < size.height; y += most_rows) {
            const std::size_t rows = std::min(most_rows, size.height - y);
            job.begin[1] = static_cast<std::int32_t>(region.y.begin + y);
            job.end[1] = static_cast<std::int32_t>(job.begin[1] + rows);
            job.begin[2] = static_cast<std::int32_t>(region.z.begin + z);
            const Extent groups{columns, divide_up(rows, band_rows), std::min(most_slices, size.depth - z)};
            device.queue().launch(kernel_.signature().function, variant.name(),
                                  Launch(groups, group).costing(group_cycles), arguments);
            has_begun_piece_ = true;
        }
    }
}

void KernelCall::finish() const {
    for (const BoundArgument& value : values_) value.finish(kernel_.device().state().queue());
    if (!results_.has_begun()) return;
    if (results_.deliver(kernel_.device().state().queue())) return;
    const std::string reach = options_.has_footprint ? "footprint" : fmt::format("halo of {}", kernel_.options().halo);
    fail(ErrorKind::argument, "{} read outside its {}, so its results are not to be used", kernel_.signature().function,
         reach);
}

}  // namespace pelwave::detail
