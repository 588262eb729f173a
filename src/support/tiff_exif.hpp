#pragma once

#include <functional>

#include "support/tiff_writing.hpp"

// An Exif block is a TIFF directory without a picture. It has the tags that say who made the picture, when and of
// what, and points to the directories of the camera and of GPS. A TIFF has the same beside its picture's own tags.
namespace pelwave::detail {

/// The wanted tags, with the directories that they point to. Throws if they are damaged.
TiffTags copied_tags(const TiffDirectory& directory, const std::function<bool(std::uint16_t)>& is_wanted);

/// Whether `exif_of` takes that tag of the directory.
bool belongs_in_exif(const TiffDirectory& directory, std::uint16_t tag);
/// Empty if the directory has no such tags, and nothing if they are damaged.
std::optional<std::vector<std::uint8_t>> exif_of(const TiffDirectory& directory);
/// The tags that a TIFF takes of an Exif block, or nothing if they are damaged.
std::optional<TiffTags> tags_in_exif(ByteSpan exif);

}  // namespace pelwave::detail
