#include <pelwave/files.hpp>

namespace pelwave {

bool names_all_devices(std::string_view name) {
    return wanted_device(name) == "all";
}

std::vector<std::size_t> best_device_indices() {
    return Device::best_indices();
}

}  // namespace pelwave
