#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include <pelwave/stream.hpp>

namespace pelwave::detail {

/// Built programs, a file for each key. Entries are renamed into place and checksummed, so neither a second process
/// nor damage can make one wrong. The cache only saves time: no trouble with it is an error.
class DiskCache {
public:
    /// An empty path keeps nothing.
    explicit DiskCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// $PELWAVE_CACHE, else pelwave in $XDG_CACHE_HOME or ~/.cache.
    static std::filesystem::path default_folder();

    [[nodiscard]] bool enabled() const { return !folder_.empty(); }
    [[nodiscard]] std::optional<std::vector<std::uint8_t>> load(std::string_view key) const;
    void store(std::string_view key, ByteSpan binary) const;

private:
    [[nodiscard]] std::filesystem::path path_of(std::string_view key) const;

    std::filesystem::path folder_;
};

}  // namespace pelwave::detail
