#include "support/tiff_exif.hpp"

#include <array>

#include "support/fail.hpp"
#include "support/tiff_tags.hpp"

namespace pelwave::detail {
namespace {

constexpr std::uint16_t software_tag = 305, exif_directory_tag = 34665, gps_directory_tag = 34853,
                        interoperability_directory_tag = 40965;

/// DocumentName, ImageDescription, Make, Model, PageName, DateTime, Artist, HostComputer, Rating, Copyright, and the
/// title, comment, author, keywords and subject of Windows.
constexpr auto descriptive_tags = std::to_array<std::uint16_t>(
    {269, 270, 271, 272, 285, 306, 315, 316, 18246, 33432, 40091, 40092, 40093, 40094, 40095});

bool is_descriptive(std::uint16_t tag) {
    return std::ranges::count(descriptive_tags, tag) > 0 || tag == exif_directory_tag || tag == gps_directory_tag;
}

/// ImageJ, tifffile, OME and Aperio describe the file's layout there, which would be false of any other file.
bool describes_layout(const std::string& text) {
    return text.starts_with("ImageJ=") || text.starts_with(R"({"shape")") || text.starts_with("Aperio") ||
           text.find("<OME") != text.npos;
}

/// Values that share their bytes could grow without bound, so they count against `bytes_left`.
TiffTags copied_within(const TiffDirectory& directory, const std::function<bool(std::uint16_t)>& is_wanted, int depth,
                       std::uint64_t& bytes_left) {
    const auto spend = [&](std::uint64_t bytes) {
        if (bytes > bytes_left || depth > 2 || !directory.is_whole()) fail(ErrorKind::corrupt, "corrupt Exif");
        bytes_left -= bytes;
    };
    spend(directory.entries().size());
    TiffTags tags;
    for (const TiffDirectory::Entry& entry : directory.entries()) {
        const std::uint16_t tag = entry.tag;
        if (!is_wanted(tag) || size_of(entry.type) == 0) continue;
        if (tag != exif_directory_tag && tag != gps_directory_tag && tag != interoperability_directory_tag) {
            spend(entry.count);
            tags.set_bytes(tag, entry.type, directory.bytes(tag));
        } else if (const std::uint64_t offset = directory.number(tag); offset != 0) {
            const auto all = [](std::uint16_t) { return true; };
            tags.set_directory(tag,
                               copied_within(TiffDirectory(directory.source(), offset), all, depth + 1, bytes_left));
        }
    }
    return tags;
}

std::optional<TiffTags> sound_tags(const TiffDirectory& directory,
                                   const std::function<bool(std::uint16_t)>& is_wanted) {
    try {
        return copied_tags(directory, is_wanted);
    } catch (const Error& error) {
        if (!is_damage(error)) throw;
        return std::nullopt;
    }
}

}  // namespace

TiffTags copied_tags(const TiffDirectory& directory, const std::function<bool(std::uint16_t)>& is_wanted) {
    std::uint64_t bytes_left = directory.source().size();
    return copied_within(directory, is_wanted, 0, bytes_left);
}

bool belongs_in_exif(const TiffDirectory& directory, std::uint16_t tag) {
    if (!is_descriptive(tag)) return false;
    const TiffDirectory::Entry* entry = directory.find(tag);
    if (entry == nullptr || entry->count <= (entry->type == TiffType::ascii ? 1U : 0U)) return false;
    return tag != tiff::image_description || !describes_layout(directory.text(tag));
}

std::optional<std::vector<std::uint8_t>> exif_of(const TiffDirectory& directory) {
    const auto belongs = [&](std::uint16_t tag) { return belongs_in_exif(directory, tag); };
    // The writer's name alone is not worth a block.
    if (std::ranges::none_of(directory.entries(), belongs, &TiffDirectory::Entry::tag))
        return std::vector<std::uint8_t>();
    const auto tags = sound_tags(directory, [&](std::uint16_t tag) { return belongs(tag) || tag == software_tag; });
    if (!tags) return std::nullopt;
    std::vector<std::uint8_t> exif{'I', 'I', 42, 0, 8, 0, 0, 0};
    tags->append_to(exif, 4, true);
    return exif;
}

std::optional<TiffTags> tags_in_exif(ByteSpan exif) {
    const MemorySource source(exif);
    if (!is_tiff(source)) return std::nullopt;
    const TiffDirectory directory(source);
    return sound_tags(directory, [&](std::uint16_t tag) {
        const bool is_turned = tag == tiff::orientation && directory.number(tag) != 1;
        return belongs_in_exif(directory, tag) || tag == software_tag || is_turned;
    });
}

}  // namespace pelwave::detail
