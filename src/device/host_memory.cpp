#include "device/host_memory.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

namespace pelwave::detail {

namespace {

void lower_to(std::optional<std::uint64_t>& least, std::uint64_t limit) {
    least = std::min(least.value_or(limit), limit);
}

std::uint64_t bytes_of_pages(std::uint64_t pages) {
    return pages * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

/// The driver's compiler and threads take a fixed part. Pictures and files on the host take twice the device's part.
std::uint64_t share_of_limit(std::uint64_t limit) {
    constexpr std::uint64_t for_the_driver = 256 << 20;
    constexpr std::uint64_t least = 16 << 20;
    return std::max((limit - std::min(limit, for_the_driver)) / 3, least);
}

}  // namespace

std::optional<std::uint64_t> cgroup_memory_limit(const std::filesystem::path& root) {
    std::optional<std::uint64_t> least;
    std::ifstream groups(root / "proc/self/cgroup");
    // A line is ID:CONTROLLERS:PATH, and v2's has no controllers.
    for (std::string id, controllers, path;
         std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
        if (!controllers.empty() && controllers.find("memory") == std::string::npos) continue;
        const char* const name = controllers.empty() ? "memory.max" : "memory.limit_in_bytes";
        // A container may have its own group mounted at the top, where the path leads nowhere.
        for (auto group = std::filesystem::path(path).relative_path();; group = group.parent_path()) {
            std::ifstream file(root / "sys/fs/cgroup" / controllers / group / name);
            if (std::uint64_t limit = 0; file >> limit) lower_to(least, limit);
            if (group.empty()) break;
        }
    }
    return least;
}

std::optional<std::uint64_t> address_space_left() {
    std::optional<std::uint64_t> least;
    // With the fields of statm that count what each limits.
    for (const auto& [resource, field] : {std::pair(RLIMIT_AS, 0), std::pair(RLIMIT_DATA, 5)}) {
        rlimit limit{};
        if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) continue;
        std::array<std::uint64_t, 6> pages{};
        std::ifstream statm("/proc/self/statm");
        for (std::uint64_t& count : pages) statm >> count;
        lower_to(least, limit.rlim_cur - std::min<std::uint64_t>(limit.rlim_cur, bytes_of_pages(pages.at(field))));
    }
    return least;
}

std::uint64_t default_budget(const DeviceInfo& info) {
    if (!info.shares_host_memory) return info.limits.memory_bytes;
    // Intel offers nearly all of the RAM, and its GPUs lock what they use in place.
    const std::uint64_t ram = bytes_of_pages(static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)));
    std::uint64_t budget = std::min(info.limits.memory_bytes, info.kind == DeviceKind::cpu ? ram / 4 * 3 : ram / 2);
    for (const std::optional<std::uint64_t>& limit : {cgroup_memory_limit(), address_space_left()}) {
        if (limit) budget = std::min(budget, share_of_limit(*limit));
    }
    return budget;
}

}  // namespace pelwave::detail
