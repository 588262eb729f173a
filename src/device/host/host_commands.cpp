#include "device/host/host_commands.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>

#include <pelwave/parallel.hpp>

namespace pelwave::detail {

namespace {

/// Calls `work(begin, end)` for stretches that make up 0 to `count`. Other threads are woken only once the work has
/// proved longer than waking them.
template <typename Work>
void share_among_cores(std::size_t count, bool is_long, Work&& work) {
    if (host_threads() == 1 || count == 1) return work(0, count);
    const std::size_t stretches = std::min(count, 32 * host_threads());
    const auto start_of = [&](std::size_t stretch) { return stretch * count / stretches; };
    constexpr std::chrono::microseconds worth_sharing(100);
    const auto start = std::chrono::steady_clock::now();
    std::size_t done = 0;
    for (; !is_long && done < stretches; ++done) {
        work(start_of(done), start_of(done + 1));
        const auto taken = std::chrono::steady_clock::now() - start;
        is_long = taken > worth_sharing / 10 && taken * (stretches - done - 1) / (done + 1) > worth_sharing;
    }
    parallel_for(stretches - done, [&](std::size_t left) { work(start_of(done + left), start_of(done + left + 1)); });
}

}  // namespace

void run_on_host(HostEntry entry, const Extent& items, bool has_long_items, const void* const* arguments) {
    // The outermost axis that is long enough, so that each thread has whole rows.
    int axis = 2;
    while (axis > 0 && items[axis] < 4 * host_threads() && items[axis] < std::max(items.width, items.height)) --axis;
    share_among_cores(items[axis], has_long_items, [&](std::size_t begin, std::size_t end) {
        WorkRange range{{}, {items.width, items.height, items.depth}, {items.width, items.height, items.depth}};
        range.begin[axis] = begin;
        range.end[axis] = end;
        entry(arguments, &range);
    });
}

void copy_on_host(const void* source, std::size_t source_pitch, void* target, std::size_t target_pitch,
                  std::size_t row_bytes, std::size_t count) {
    const auto* const from = static_cast<const std::byte*>(source);
    auto* const to = static_cast<std::byte*>(target);
    const auto copy = [&](std::size_t begin, std::size_t end) {
        if (count == 1) return void(std::memcpy(to + begin, from + begin, end - begin));
        for (std::size_t row = begin; row < end; ++row)
            std::memcpy(to + row * target_pitch, from + row * source_pitch, row_bytes);
    };
    constexpr std::size_t least_shared_bytes = 1 << 20;
    const std::size_t parts = count == 1 ? row_bytes : count;
    row_bytes* count < least_shared_bytes ? copy(0, parts) : share_among_cores(parts, true, copy);
}

}  // namespace pelwave::detail
