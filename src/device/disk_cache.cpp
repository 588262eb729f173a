#include "device/disk_cache.hpp"

#include <array>
#include <bit>
#include <cstdlib>
#include <functional>

#include "support/fail.hpp"

namespace pelwave::detail {

namespace fs = std::filesystem;

namespace {

using Checksum = std::array<std::uint8_t, sizeof(std::size_t)>;

/// It covers the key too, so that an entry under another entry's name is refused.
Checksum checksum_of(std::string_view key, ByteSpan binary) {
    std::string content(key);
    content.append(binary.begin(), binary.end());
    return std::bit_cast<Checksum>(std::hash<std::string>{}(content));
}

}  // namespace

fs::path DiskCache::default_folder() {
    if (const char* folder = std::getenv("PELWAVE_CACHE")) return folder;
    if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') {
        return fs::path(cache) / "pelwave";
    }
    const char* home = std::getenv("HOME");
    return home != nullptr ? fs::path(home) / ".cache" / "pelwave" : fs::path();
}

fs::path DiskCache::path_of(std::string_view key) const {
    return folder_ / fmt::format("{:016x}.bin", std::hash<std::string_view>{}(key));
}

std::optional<std::vector<std::uint8_t>> DiskCache::load(std::string_view key) const {
    if (folder_.empty()) return std::nullopt;
    try {
        const FileSource file(path_of(key));
        Checksum checksum;
        if (file.size() <= checksum.size()) return std::nullopt;
        std::vector<std::uint8_t> binary(file.size() - checksum.size());
        file.read(0, checksum);
        file.read(checksum.size(), binary);
        if (checksum != checksum_of(key, binary)) return std::nullopt;
        return binary;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void DiskCache::store(std::string_view key, ByteSpan binary) const {
    if (folder_.empty()) return;
    std::error_code ignored;
    fs::create_directories(folder_, ignored);
    try {
        FileSink file(path_of(key));
        file.write(checksum_of(key, binary));
        file.write(binary);
        file.commit();
    } catch (const Error&) {
        // A read-only or full disk costs the next run a build, and no more.
    }
}

}  // namespace pelwave::detail
