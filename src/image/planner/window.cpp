#include "image/planner/window.hpp"

#include <algorithm>

namespace pelwave::detail {

namespace {

std::int64_t phase_of(std::int64_t coordinate, std::int64_t period) {
    return (coordinate % period + period) % period;
}

Interval held_interval(Interval wanted, std::int64_t size, Border border) {
    // Kernels count in 32 bits.
    constexpr std::int64_t far = std::int64_t{1} << 31;
    const std::int64_t first = std::clamp(wanted.begin, -far, far);
    const std::int64_t count = std::clamp(wanted.end, first + 1, far + 1) - first;
    if (border == Border::clamp || border == Border::zero) {
        return {std::clamp<std::int64_t>(first, 0, size - 1), std::clamp<std::int64_t>(first + count, 1, size)};
    }
    if (count >= size) return {0, size};
    if (border == Border::wrap) return {phase_of(first, size), phase_of(first, size) + count};

    if (border == Border::reflect) {
        const std::int64_t last = size - 1, begin = phase_of(first, 2 * last), end = begin + count - 1;
        const auto folded = [&](std::int64_t place) { return std::abs(phase_of(place + last, 2 * last) - last); };
        return {end >= 2 * last ? 0 : std::min(folded(begin), folded(end)),
                begin <= last && last <= end ? size : std::max(folded(begin), folded(end)) + 1};
    }
    // Being shorter than the picture, the interval folds at most once.
    const std::int64_t begin = phase_of(first, 2 * size);
    const std::int64_t end = begin + count;
    if (end <= size) return {begin, end};
    if (begin < size) return {std::min(begin, 2 * size - end), size};
    if (end <= 2 * size) return {2 * size - end, 2 * size - begin};
    return {0, std::max(2 * size - begin, end - 2 * size)};
}

}  // namespace

Region held_region(const Region& wanted, const Extent& whole, Border border) {
    Region held = Region::of(whole);
    if (whole.pixels() == 0) return held;
    for (int axis = 0; axis < 3; ++axis) held[axis] = held_interval(wanted[axis], held[axis].end, border);
    return held;
}

std::vector<HeldPart> held_parts_of(const Region& held, const Extent& whole) {
    std::vector<HeldPart> segments;
    for (int beyond = 0; beyond < 8; ++beyond) {
        Region in_picture;
        Region in_window;
        bool exists = true;
        for (int axis = 0; axis < 3; ++axis) {
            const auto size = static_cast<std::int64_t>(whole[axis]);
            const std::int64_t turn = (beyond >> axis & 1) * size;
            const Interval part{std::max(held[axis].begin, turn), std::min(held[axis].end, turn + size)};
            in_picture[axis] = {part.begin - turn, part.end - turn};
            in_window[axis] = {part.begin - held[axis].begin, part.end - held[axis].begin};
            exists &= part.size() > 0;
        }
        if (exists) segments.push_back({box_of(in_picture), box_of(in_window)});
    }
    return segments;
}

}  // namespace pelwave::detail
