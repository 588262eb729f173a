#include "io/tiff_directory.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "io/damage.hpp"

namespace pelwave::detail {

TiffDirectory::TiffDirectory(const Source& source, std::uint64_t offset) : source_(source) {
    constexpr int big_tiff_version = 43;
    is_big_endian_ = number_at(0, 1) == 'M';
    if (number_at(2, 2) == big_tiff_version) word_ = 8;
    if (offset == 0) offset = number_at(word_, word_);
    const std::size_t count_bytes = word_ == 8 ? 8 : 2;
    if (offset >= source.size() || source.size() - offset < count_bytes) return;
    const std::uint64_t first = offset + count_bytes;
    // A tag, a type, a count, and the values or their offset.
    const std::size_t entry_bytes = 4 + 2 * word_;
    const auto count =
        std::min<std::uint64_t>({number_at(offset, count_bytes), (source.size() - first) / entry_bytes, UINT16_MAX});
    std::vector<std::uint8_t> table(count * entry_bytes);
    read_or_zeros(source, first, table);
    for (std::size_t start = 0; start < table.size(); start += entry_bytes) {
        const ByteSpan entry = ByteSpan(table).subspan(start);
        entries_.push_back({static_cast<std::uint16_t>(number(entry.first(2))),
                            static_cast<std::uint16_t>(number(entry.subspan(2, 2))), number(entry.subspan(4, word_)),
                            first + start + 4 + word_});
    }
}

const TiffDirectory::Entry* TiffDirectory::find(std::uint16_t tag) const {
    const auto found = std::ranges::find(entries_, tag, &Entry::tag);
    return found != entries_.end() ? &*found : nullptr;
}

std::optional<int> TiffDirectory::short_value(std::uint16_t tag) const {
    constexpr int short_type = 3;
    const Entry* entry = find(tag);
    if (entry == nullptr || entry->type != short_type || entry->count != 1) return std::nullopt;
    return static_cast<int>(number_at(entry->field_offset, 2));
}

std::string TiffDirectory::text(std::uint16_t tag) const {
    constexpr int ascii_type = 2;
    const Entry* entry = find(tag);
    if (entry == nullptr || entry->type != ascii_type) return "";
    std::vector<std::uint8_t> bytes(std::min<std::uint64_t>(entry->count, 64 << 10));
    read_or_zeros(source_, entry->count <= word_ ? entry->field_offset : number_at(entry->field_offset, word_), bytes);
    return {bytes.begin(), std::ranges::find(bytes, 0)};
}

std::uint64_t TiffDirectory::number(ByteSpan bytes) const {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        value = value << 8 | bytes[is_big_endian_ ? i : bytes.size() - 1 - i];
    return value;
}

std::uint64_t TiffDirectory::number_at(std::uint64_t offset, std::size_t bytes) const {
    std::array<std::uint8_t, 8> buffer{};
    read_or_zeros(source_, offset, std::span(buffer).first(bytes));
    return number(std::span(buffer).first(bytes));
}

std::optional<std::string> exif_orientation_warning(ByteSpan exif) {
    constexpr std::uint16_t orientation_tag = 274;
    const MemorySource source(exif);
    const int orientation = TiffDirectory(source).short_value(orientation_tag).value_or(1);
    if (orientation < 2 || orientation > 8) return std::nullopt;
    return fmt::format(
        "Exif's orientation ({}) is not applied: where Exif is ignored, the picture shows turned or mirrored",
        orientation);
}

}  // namespace pelwave::detail
