#pragma once

#include <optional>
#include <string>
#include <vector>

#include <pelwave/stream.hpp>

namespace pelwave::detail {

// NOLINTNEXTLINE(performance-enum-size): as a directory stores it.
enum class TiffType : std::uint16_t {
    byte = 1,
    ascii = 2,
    u16 = 3,
    u32 = 4,
    rational = 5,
    f64 = 12,
    u64 = 16,
    directory64 = 18
};

/// Of one value, or 0 for a type that TIFF does not define.
std::size_t size_of(TiffType type);

/// Whether the content starts as a TIFF or a BigTIFF does.
bool is_tiff(const Source& source);

/// The entries of a TIFF directory (an IFD) as they are stored. Those past the source's end count as absent.
class TiffDirectory {
public:
    struct Entry {
        std::uint16_t tag;
        TiffType type;
        std::uint64_t count;
        /// Of its values, or of their offset.
        std::uint64_t field_offset;
    };

    /// The one that starts at that byte, or else the first.
    explicit TiffDirectory(const Source& source, std::uint64_t offset = 0);

    [[nodiscard]] const Source& source() const { return source_; }
    [[nodiscard]] std::uint64_t offset() const { return offset_; }
    /// Whether all its entries lie within the source.
    [[nodiscard]] bool is_whole() const { return is_whole_; }
    /// The offset of the directory that follows, or 0.
    [[nodiscard]] std::uint64_t next() const { return next_; }

    [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
    [[nodiscard]] const Entry* find(std::uint16_t tag) const;

    /// Of a tag with one SHORT.
    [[nodiscard]] std::optional<int> short_value(std::uint16_t tag) const;
    /// Of an ASCII tag, up to 64 KiB.
    [[nodiscard]] std::string text(std::uint16_t tag) const;

    // These throw if the values lie past the source's end, and give none for a tag that is absent.

    /// Little-endian, whatever the file is.
    [[nodiscard]] std::vector<std::uint8_t> bytes(std::uint16_t tag) const;
    /// As unsigned integers. A rational is two of them.
    [[nodiscard]] std::vector<std::uint64_t> numbers(std::uint16_t tag) const;
    /// The first of those.
    [[nodiscard]] std::uint64_t number(std::uint16_t tag, std::uint64_t otherwise = 0) const;

private:
    [[nodiscard]] std::vector<std::uint8_t> bytes_of(const Entry& entry, std::uint64_t count) const;
    [[nodiscard]] std::uint64_t number_in(ByteSpan bytes) const;
    [[nodiscard]] std::uint64_t number_at(std::uint64_t offset, std::size_t bytes) const;

    const Source& source_;
    bool is_big_endian_ = false;
    /// The bytes of a count or an offset: 4, or 8 in BigTIFF.
    std::size_t word_ = 4;
    std::uint64_t offset_;
    bool is_whole_ = false;
    std::uint64_t next_ = 0;
    std::vector<Entry> entries_;
};

/// A warning if the Exif block says that the picture is to be shown turned or mirrored.
std::optional<std::string> exif_orientation_warning(ByteSpan exif);

}  // namespace pelwave::detail
