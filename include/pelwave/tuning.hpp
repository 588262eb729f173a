#pragma once

#include <filesystem>
#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/storage.hpp>

namespace pelwave {

struct StorageSpeed {
    Use use;
    /// It stands for a class: 8-bit greys, other greys, or four channels.
    Format format;
    Storage storage;
    double pixels_per_second = 0;
    bool is_chosen = false;
};

struct Tuning {
    std::vector<StorageSpeed> speeds;
    /// Empty if the device keeps no cache.
    std::filesystem::path file;
};

/// Times each storage at each kind of work, and saves the fastest for this device and driver.
/// By default the pictures are as large as suits the device and its budget.
PELWAVE_API Tuning tune(const Device& device, std::optional<Extent> size = std::nullopt);

}  // namespace pelwave
