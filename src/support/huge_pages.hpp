#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>

namespace pelwave::detail {

/// For large memory that is still untouched: first touches of small pages cost more than filling them.
inline void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t huge_page = 2 << 20;
    if (bytes < 2 * huge_page) return;
    std::align(huge_page, huge_page, start, bytes);
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace pelwave::detail
