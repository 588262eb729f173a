#include <cstdlib>

#include <pelwave/files.hpp>

namespace pelwave {

bool names_all_devices(std::string_view name) {
    const char* const variable = std::getenv("PELWAVE_DEVICE");
    return (name.empty() && variable != nullptr ? variable : name) == "all";
}

std::vector<std::size_t> best_device_indices() {
    return Device::best_indices();
}

}  // namespace pelwave
