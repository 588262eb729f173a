#include "image/kernel/kernel_call.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "device/device_state.hpp"
#include "image/kernel/variant.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// As OpenCL C lays them out: a vector of three has room for four.
std::vector<std::byte> bytes_of(const Parameter& parameter, const Argument& argument) {
    const auto* numbers = std::get_if<Argument::Numbers>(&argument.value());
    const bool is_table = parameter.role == Role::table;
    if (numbers == nullptr || numbers->empty() ||
        (is_table ? numbers->size() % parameter.length != 0 : numbers->size() != parameter.length)) {
        fail(ErrorKind::argument, "the parameter {} {} takes {}{} {}", parameter.type, parameter.name,
             is_table ? "a multiple of " : "", parameter.length,
             is_table || parameter.length > 1 ? "numbers" : "number");
    }
    const Format format(parameter.element);
    const std::size_t room = std::bit_ceil(parameter.length);
    std::vector<std::byte> bytes(numbers->size() / parameter.length * room * format.pixel_bytes());
    for (std::size_t i = 0; i < numbers->size(); ++i) {
        const long double number = (*numbers)[i];
        if (!format.is_float() &&
            (number != std::floor(number) || number < format.minimum() || number > format.maximum())) {
            fail(ErrorKind::argument, "the parameter {} {} cannot hold {}", parameter.type, parameter.name,
                 static_cast<double>(number));
        }
        std::byte* place = &bytes[(i / parameter.length * room + i % parameter.length) * format.pixel_bytes()];
        const auto whole = format.is_float() ? std::bit_cast<std::int32_t>(static_cast<float>(number))
                                             : static_cast<std::int64_t>(number);
        std::memcpy(place, &whole, format.pixel_bytes());
    }
    return bytes;
}

/// Several rows, so that those of a halo are near each other in the cache.
Extent group_size(const DeviceLimits& limits, bool is_one_row) {
    const std::size_t items = std::min<std::size_t>(256, std::bit_floor(limits.work_group_size));
    const std::size_t width = is_one_row ? items : std::min<std::size_t>(64, items);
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

/// The part of a region in which the larger picture has both pixels of every pair.
Region in_whole_pairs(Region region, const ScaledInput& input, std::span<const Window> windows) {
    for (int axis = 0; axis < 2; ++axis) {
        Interval& own = region[axis];
        const auto pairs = static_cast<std::int64_t>(windows[input.index].whole[axis] / 2);
        if (input.shifts.at(axis) < 0) own.begin += own.begin % 2;
        if (input.shifts.at(axis) > 0) own.end = std::clamp(pairs, own.begin, own.end);
    }
    return region;
}

}  // namespace

KernelCall::KernelCall(const PixelKernel& kernel, const std::vector<Argument>& arguments, const Extent& domain,
                       const CallOptions& options)
    : kernel_(kernel),
      options_(options),
      specialised_(!kernel.device().is_host() &&
                   domain.pixels() >= kernel.device().state().options().specialise_from_pixels) {
    DeviceState& device = kernel.device().state();
    auto argument = arguments.begin();
    auto ready_table = options.ready_tables.begin();
    for (const Parameter& parameter : kernel.signature().parameters) {
        if (parameter.is_reduction()) results_.add(parameter, *argument++, divide_up(options.planes, 4));
        if (!parameter.is_numbers()) continue;
        if (parameter.role == Role::table && ready_table != options.ready_tables.end()) {
            numbers_.push_back({{}, *ready_table++});
            continue;
        }
        Numbers& numbers = numbers_.emplace_back(Numbers{bytes_of(parameter, *argument++), nullptr});
        if (parameter.role == Role::table) numbers.table = device.upload_table(numbers.bytes);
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
        if (error.kind() == ErrorKind::memory && has_begun_piece_ && (!results_.empty() || share_memory(windows)))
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
    Region inner = specialised_ ? in_whole_pairs(region, kernel_.scaled_input(), windows) : region;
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
        arguments.insert(arguments.end(), {windows[index].patch.memory, variant.accesses()[index]});
    }
    for (const Numbers& numbers : numbers_) {
        arguments.push_back(numbers.table ? KernelArgument(numbers.table)
                                          : KernelArgument(numbers.bytes.data(), numbers.bytes.size()));
    }
    for (const cl_uint2& place : places) arguments.emplace_back(place);

    DeviceState& device = kernel_.device().state();
    const DeviceLimits& limits = device.info().limits;
    const Extent size = extent_of(region);
    const Extent group = group_size(limits, variant.is_specialised() && size.height == 1);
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
    if (!results_.has_begun()) return;
    if (results_.deliver(kernel_.device().state().queue())) return;
    const std::string reach = options_.has_footprint ? "footprint" : fmt::format("halo of {}", kernel_.options().halo);
    fail(ErrorKind::argument, "{} read outside its {}, so its results are not to be used", kernel_.signature().function,
         reach);
}

}  // namespace pelwave::detail
