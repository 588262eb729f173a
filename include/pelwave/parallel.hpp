#pragma once

#include <cstddef>
#include <functional>

#include <pelwave/export.hpp>

namespace pelwave {

/// The cores that this process may run on.
PELWAVE_API std::size_t host_threads();

/// Calls `work` with each index below `count`, on this thread and on any of the library's host threads that are idle.
/// Calls may be nested or concurrent. After an exception no more work begins, and the first one is rethrown.
PELWAVE_API void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace pelwave
