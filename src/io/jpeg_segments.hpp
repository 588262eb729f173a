#pragma once

#include <functional>

#include <pelwave/picture_file.hpp>

// JPEG's marker segments (ITU-T T.81, annex B), without libjpeg.
namespace pelwave::detail {

namespace jpeg_marker {
constexpr int app0 = 0xE0, app1 = 0xE1, app2 = 0xE2, app13 = 0xED, app14 = 0xEE, app15 = 0xEF, com = 0xFE;
}

/// What these pieces of metadata start with.
constexpr std::string_view jpeg_exif_label{"Exif\0\0", 6};
constexpr std::string_view jpeg_xmp_label{"http://ns.adobe.com/xap/1.0/\0", 29};
constexpr std::string_view jpeg_icc_label{"ICC_PROFILE\0", 12};
constexpr std::size_t largest_jpeg_segment = 65533;
constexpr std::size_t largest_jpeg_side = 65500;

/// Some writers pad a scan. More bytes than this are left over only if the decoder has lost its way.
constexpr int most_jpeg_padding = 16;
constexpr const char* jpeg_padding_warning =
    "the JPEG data has a few stray bytes, which are padding or a sign of damage";

/// Up to `count` bytes from `offset` on.
using PeekBytes = std::function<std::string(std::size_t count, std::uint64_t offset)>;

/// Visits the marker and content of each segment of the first picture, between its scans too. Returns the offset after
/// EOI, or 0 if there is none.
std::uint64_t walk_jpeg(const PeekBytes& peek, const std::function<void(int, std::string_view)>& visit);

/// 0 if the end cannot be told, or if what follows belongs to the picture, as a camera's previews do.
std::uint64_t jpeg_length(InputStream& stream);

/// The profile, Exif and XMP, with warnings for all else that the file holds. Throws for the coding processes that are
/// not supported.
Metadata read_jpeg_segments(const Source& source, std::vector<std::string>& warnings);

}  // namespace pelwave::detail
