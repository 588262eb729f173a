#pragma once

#include <pelwave/geometry.hpp>

#include "device/host/host_programs.hpp"

// What a queue of the host device does. Each command is over when its call returns.
namespace pelwave::detail {

/// `has_long_items` says that even one work-item takes longer than waking a thread.
void run_on_host(HostEntry entry, const Extent& items, bool has_long_items, const void* const* arguments);

/// Copies `count` rows.
void copy_on_host(const void* source, std::size_t source_pitch, void* target, std::size_t target_pitch,
                  std::size_t row_bytes, std::size_t count);

}  // namespace pelwave::detail
