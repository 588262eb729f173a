#include "image/planner/overlap.hpp"

#include <algorithm>
#include <cstring>

#include "device/device_state.hpp"
#include "image/shape.hpp"

namespace pelwave::detail {

namespace {

/// Bytes of a memory object, or of the host if that is null.
struct Span {
    const void* memory;
    std::intptr_t begin;
    std::intptr_t end;
};

bool lies_in_earlier_memory(const Span& a, const Span& b) {
    return std::less()(a.memory, b.memory);
}

std::vector<Span> spans_of(const Operand& operand) {
    std::vector<Span> spans;
    if (operand.shape().extent.pixels() == 0) return spans;
    if (const HostView* view = operand.host_view()) {
        const auto [begin, end] = byte_range(view->shape(), view->pitches());
        const auto first = reinterpret_cast<std::intptr_t>(view->row(0));
        spans.push_back({nullptr, first + begin, first + end});
    } else if (const auto* image = std::get_if<Image>(&operand.picture)) {
        for (const auto& [at, plane, patch] : patches_of(*image)) {
            // One kernel cannot both read and write an OpenCL image, whatever the places.
            const auto [begin, end] = patch.texels.in_buffer() ? byte_range(patch.shape, patch.pitches)
                                                               : std::pair<std::ptrdiff_t, std::ptrdiff_t>{0, 1};
            const auto first = reinterpret_cast<std::intptr_t>(patch.memory->mapped) + patch.offset.count();
            spans.push_back({patch.memory->memory.get(), first + begin, first + end});
        }
    }
    std::ranges::sort(spans, lies_in_earlier_memory);
    return spans;
}

bool overlap(const std::vector<Span>& first, const std::vector<Span>& second) {
    return std::ranges::any_of(first, [&](const Span& one) {
        const auto [begin, end] = std::equal_range(second.begin(), second.end(), one, lies_in_earlier_memory);
        return std::any_of(begin, end,
                           [&](const Span& other) { return one.begin < other.end && other.begin < one.end; });
    });
}

/// Whether each pixel is read only to write that very pixel.
bool is_pointwise_in_place(const Operand& input, const Operand& output) {
    const Shape from = input.shape();
    const Shape to = output.shape();
    if (input.region_for || output.region_for || from.planes != to.planes || from.row_bytes() != to.row_bytes())
        return false;
    if (const HostView* view = input.host_view()) {
        return view->row(0) == output.host_view()->row(0) && view->pitches() == output.host_view()->pitches();
    }
    return std::get<Image>(input.picture).view() == std::get<Image>(output.picture).view();
}

HostImage host_copy(const HostView& view) {
    const Shape& shape = view.shape();
    HostImage copy(shape);
    const WritableView target = copy.view();
    for (int plane = 0; plane < shape.planes; ++plane) {
        for (std::size_t z = 0; z < shape.extent.depth; ++z) {
            for (std::size_t y = 0; y < shape.extent.height; ++y) {
                std::memcpy(target.row(y, plane, z), view.row(y, plane, z), shape.row_bytes());
            }
        }
    }
    return copy;
}

void set_aside(const Device& device, Operand& input, std::vector<HostImage>& host_copies) {
    const auto* image = std::get_if<Image>(&input.picture);
    if (image != nullptr && Patch::aligned_bytes(image->shape()) <= device.state().available_bytes() / 2) {
        const Image aside(device, image->shape(), {.storage = Storage::buffer});
        copy(*image, aside);
        input.picture = aside;
    } else {
        host_copies.push_back(image != nullptr ? download(*image) : host_copy(*input.host_view()));
        input.picture = host_copies.back().view();
    }
}

}  // namespace

std::vector<HostImage> set_overlapping_inputs_aside(const Device& device, Job& job) {
    std::vector<HostImage> host_copies;
    for (const Operand& output : job.operands) {
        if (!output.is_output) continue;
        const std::vector<Span> written = spans_of(output);
        for (Operand& input : job.operands) {
            if (input.is_output || !overlap(spans_of(input), written)) continue;
            if (!is_pointwise_in_place(input, output)) {
                set_aside(device, input, host_copies);
            } else if (const auto* image = std::get_if<Image>(&input.picture)) {
                input.always_staged = image->storage() != Storage::buffer;
            }
        }
    }
    return host_copies;
}

}  // namespace pelwave::detail
