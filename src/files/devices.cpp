#include <algorithm>
#include <cstdlib>

#include <pelwave/files.hpp>

namespace pelwave {

bool names_all_devices(std::string_view name) {
    const char* const variable = std::getenv("PELWAVE_DEVICE");
    return (name.empty() && variable != nullptr ? variable : name) == "all";
}

std::vector<std::size_t> best_device_indices() {
    const std::vector<DeviceInfo> all = Device::list();
    const DeviceKind best = std::ranges::min_element(all, {}, &DeviceInfo::kind)->kind;
    std::vector<std::size_t> indices;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (all[index].kind == best) indices.push_back(index);
    }
    return indices;
}

}  // namespace pelwave
