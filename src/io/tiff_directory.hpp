#pragma once

#include <optional>
#include <string>
#include <vector>

#include <pelwave/stream.hpp>

namespace pelwave::detail {

/// The entries of a TIFF directory (an IFD) as they are stored, for Exif and for the tags that libtiff does not list.
/// What lies past the source's end counts as absent.
class TiffDirectory {
public:
    struct Entry {
        std::uint16_t tag;
        std::uint16_t type;
        std::uint64_t count;
        /// Of its values, or of their offset.
        std::uint64_t field_offset;
    };

    /// The one that starts at that byte, or else the first.
    explicit TiffDirectory(const Source& source, std::uint64_t offset = 0);

    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    [[nodiscard]] const Entry* find(std::uint16_t tag) const;

    /// Of a tag with one SHORT.
    [[nodiscard]] std::optional<int> short_value(std::uint16_t tag) const;
    /// Of an ASCII tag, up to 64 KiB.
    [[nodiscard]] std::string text(std::uint16_t tag) const;

private:
    [[nodiscard]] std::uint64_t number(ByteSpan bytes) const;
    [[nodiscard]] std::uint64_t number_at(std::uint64_t offset, std::size_t bytes) const;

    const Source& source_;
    bool is_big_endian_ = false;
    /// The bytes of a count or an offset: 4, or 8 in BigTIFF.
    std::size_t word_ = 4;
    std::vector<Entry> entries_;
};

/// A warning if the Exif block says that the picture is to be shown turned or mirrored.
std::optional<std::string> exif_orientation_warning(ByteSpan exif);

}  // namespace pelwave::detail
