#include "device/bulk_transfer.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace pelwave::detail {

namespace {

/// Copying fewer bytes costs a thread less than a command costs all threads.
constexpr std::size_t least_direct_bytes = 1 << 19;

std::size_t bytes_of(const Rows& rows) {
    return rows.row_bytes * rows.count;
}

/// Calls `copy(place on the host, place in the buffer, bytes)` for each stretch of bytes.
template <typename Copy>
void for_each_stretch(const Rows& rows, Copy copy) {
    if (rows.contiguous()) return copy(0, rows.device_offset, bytes_of(rows));
    for (std::size_t row = 0; row < rows.count; ++row) {
        copy(row * rows.host_pitch, rows.device_offset + row * rows.device_pitch, rows.row_bytes);
    }
}

}  // namespace

template <typename Byte>
std::size_t BulkTransfer::prepare(std::vector<HostRun<Byte>>& runs) {
    std::erase_if(runs, [](const HostRun<Byte>& run) { return bytes_of(run.rows) == 0; });
    if (device_.info().kind == DeviceKind::cpu) return 0;

    std::vector<HostRun<Byte>> joined;
    std::span<const std::byte> allocation;
    std::size_t end = 0;
    bool is_pinned = true;
    for (const auto& [host, rows] : runs) {
        end = std::max(end, rows.device_offset + (rows.count - 1) * rows.device_pitch + rows.row_bytes);
        // No transfer may span two allocations.
        const std::byte* const earlier = std::exchange(allocation, device_.pinned_around(host)).data();
        is_pinned &= !allocation.empty();
        if (!joined.empty() && allocation.data() == earlier && rows.contiguous()) {
            auto& [last_host, last] = joined.back();
            if (last.contiguous() && last_host + bytes_of(last) == host &&
                last.device_offset + bytes_of(last) == rows.device_offset) {
                last = Rows::run(bytes_of(last) + bytes_of(rows), last.device_offset);
                continue;
            }
        }
        joined.push_back({host, rows});
    }
    runs = std::move(joined);
    if (is_pinned && (runs.size() <= 1 || end / runs.size() >= least_direct_bytes)) return 0;
    device_.reserve(mirror_, end);
    return end;
}

void BulkTransfer::upload(Queue& queue, std::string_view stage, std::vector<HostRun<const std::byte>> runs,
                          const Buffer& target) {
    if (const std::size_t mirrored = prepare(runs); mirrored > 0) {
        for (const auto& run : runs) {
            for_each_stretch(run.rows, [&](std::size_t from, std::size_t to, std::size_t bytes) {
                std::memcpy(mirror_.data() + to, run.host + from, bytes);
            });
        }
        runs = {{std::as_bytes(mirror_.bytes()).data(), Rows::run(mirrored)}};
    }
    device_.in_turn([&] {
        for (const auto& run : runs) queue.write(stage, run.host, target, run.rows);
    });
}

void BulkTransfer::download(Queue& queue, std::string_view stage, const Buffer& source,
                            std::vector<HostRun<std::byte>> runs) {
    const std::size_t mirrored = prepare(runs);
    queue.finish_after([&] {
        device_.in_turn([&] {
            if (mirrored > 0) return queue.read(stage, source, mirror_.data(), Rows::run(mirrored));
            for (const auto& run : runs) queue.read(stage, source, run.host, run.rows);
        });
    });
    if (mirrored == 0) return;
    for (const auto& run : runs) {
        for_each_stretch(run.rows, [&](std::size_t to, std::size_t from, std::size_t bytes) {
            std::memcpy(run.host + to, mirror_.data() + from, bytes);
        });
    }
}

}  // namespace pelwave::detail
