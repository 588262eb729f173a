#include "device/huge_pages.hpp"

#include <sys/mman.h>

#include <memory>

namespace pelwave::detail {

void ask_for_huge_pages([[maybe_unused]] cl_command_queue queue, [[maybe_unused]] cl_mem buffer,
                        [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
    constexpr std::size_t huge_page = 2 << 20;
    if (bytes < 2 * huge_page) return;
    // A failure here shows again at the buffer's first use.
    void* const mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0,
                                            nullptr, nullptr, nullptr);
    if (mapped == nullptr) return;
    void* start = mapped;
    std::align(huge_page, huge_page, start, bytes);
    madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr);
#endif
}

}  // namespace pelwave::detail
