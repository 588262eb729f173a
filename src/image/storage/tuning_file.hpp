#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include <pelwave/storage.hpp>

namespace pelwave::detail {

struct StorageAdvice {
    Storage storage;
    std::string reason;
};

/// The fastest storages of one device and driver, kept as lines of text in the cache's folder.
class TuningFile {
public:
    /// By `key_of`.
    using Choices = std::map<std::string, Storage>;

    /// A file that is missing or not understood leaves the defaults.
    explicit TuningFile(DeviceState& device);

    /// Formats with one key share a choice.
    static std::string key_of(Use use, const Format& format);

    [[nodiscard]] StorageAdvice advice(const Shape& shape, Use use) const;

    /// Takes effect at once. Returns the file's path, which is empty if the device keeps no cache.
    std::filesystem::path save(const Choices& choices);

private:
    std::filesystem::path path_;
    mutable std::mutex mutex_;
    Choices choices_;
};

}  // namespace pelwave::detail
