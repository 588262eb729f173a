#include <algorithm>
#include <array>
#include <cctype>

#include <pelwave/georeferencing.hpp>

#include "geo/xml.hpp"

namespace pelwave {

namespace {

namespace fs = std::filesystem;

/// Past this many pictures, listing their folder is cheaper than looking names up.
constexpr int pictures_looked_up = 8;

/// These follow the picture's whole name, and those its stem.
constexpr std::array name_suffixes{".aux.xml", ".msk"};
constexpr std::array stem_suffixes{".wld", ".prj", ".tab", ".aux", ".rpb", "_rpc.txt"};

/// Those of a.tif are a.tfw and a.tifw.
std::vector<std::string> world_suffixes(const std::string& extension) {
    if (extension.size() < 3) return {};
    std::vector<std::string> suffixes{{'.', extension[1], extension.back(), 'w'}, extension + "w"};
    for (const char* usual : {".j2w", ".jpw"}) {
        if (extension[1] == 'j' && std::ranges::count(suffixes, usual) == 0) suffixes.emplace_back(usual);
    }
    return suffixes;
}

/// For each kind of sidecar, its name in lower and in upper case.
std::vector<std::array<std::string, 2>> sidecar_names(const fs::path& picture) {
    std::vector<std::array<std::string, 2>> names;
    const auto add = [&](const std::string& start, std::string suffix) {
        const std::string lower = start + suffix;
        for (char& letter : suffix) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
        if (lower != picture.filename()) names.push_back({lower, start + suffix});
    };
    for (const char* suffix : name_suffixes) add(picture.filename(), suffix);
    for (const std::string& suffix : world_suffixes(detail::in_lower_case(picture.extension().string())))
        add(picture.stem(), suffix);
    for (const char* suffix : stem_suffixes) add(picture.stem(), suffix);
    return names;
}

/// Nothing if the folder cannot be listed.
std::optional<std::set<std::string>> possible_sidecars_in(const fs::path& folder) {
    std::set<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(folder.empty() ? "." : folder, error);
         !error && entry != fs::directory_iterator(); entry.increment(error)) {
        const std::string name = entry->path().filename();
        const std::string lower = detail::in_lower_case(name);
        const auto ends_it = [&](const char* suffix) { return lower.ends_with(suffix); };
        if (ends_it("w") || std::ranges::any_of(name_suffixes, ends_it) || std::ranges::any_of(stem_suffixes, ends_it))
            names.insert(name);
    }
    return error ? std::nullopt : std::optional(std::move(names));
}

}  // namespace

std::vector<fs::path> SidecarFinder::beside(const fs::path& picture) {
    const fs::path parent = picture.parent_path();
    // Once there is a listing it never changes, so it is read without the lock.
    const std::set<std::string>* listing = nullptr;
    {
        const std::lock_guard lock(mutex_);
        Folder& folder = folders_[parent];
        if (!folder.names && folder.pictures++ == pictures_looked_up) folder.names = possible_sidecars_in(parent);
        if (folder.names) listing = &*folder.names;
    }
    if (listing != nullptr && listing->empty()) return {};

    std::vector<fs::path> found;
    const auto exists = [&](const std::string& name) {
        std::error_code error;
        return (listing == nullptr || listing->contains(name)) && fs::is_regular_file(parent / name, error);
    };
    for (const auto& spellings : sidecar_names(picture)) {
        if (const auto* name = std::ranges::find_if(spellings, exists); name != spellings.end())
            found.push_back(parent / *name);
    }
    return found;
}

}  // namespace pelwave
