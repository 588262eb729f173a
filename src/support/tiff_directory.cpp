#include "support/tiff_directory.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/byte_reader.hpp"
#include "support/fail.hpp"
#include "support/tiff_tags.hpp"

namespace pelwave::detail {

namespace {

/// A rational is two numbers.
std::size_t number_bytes(TiffType type) {
    constexpr TiffType signed_rational{10};
    return type == TiffType::rational || type == signed_rational ? 4 : size_of(type);
}

}  // namespace

std::size_t size_of(TiffType type) {
    constexpr std::array<std::uint8_t, 19> sizes{0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    const auto index = static_cast<std::size_t>(type);
    return index < sizes.size() ? sizes[index] : 0;
}

bool is_tiff(const Source& source) {
    using namespace std::string_view_literals;
    std::array<std::uint8_t, 4> start{};
    read_or_zeros(source, 0, start);
    return std::ranges::any_of(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv},
                               [&](std::string_view signature) { return std::ranges::equal(start, signature); });
}

TiffDirectory::TiffDirectory(const Source& source, std::uint64_t offset) : source_(source), offset_(offset) {
    constexpr int big_tiff_version = 43;
    is_big_endian_ = number_at(0, 1) == 'M';
    if (number_at(2, 2) == big_tiff_version) word_ = 8;
    if (offset_ == 0) offset_ = number_at(word_, word_);
    const std::size_t count_bytes = word_ == 8 ? 8 : 2;
    if (offset_ >= source.size() || source.size() - offset_ < count_bytes) return;
    const std::uint64_t first = offset_ + count_bytes;
    // A tag, a type, a count, and the values or their offset.
    const std::size_t entry_bytes = 4 + 2 * word_;
    const std::uint64_t stated = number_at(offset_, count_bytes);
    const auto count = std::min<std::uint64_t>({stated, (source.size() - first) / entry_bytes, UINT16_MAX});
    std::vector<std::uint8_t> table(count * entry_bytes);
    read_or_zeros(source, first, table);
    for (std::size_t start = 0; start < table.size(); start += entry_bytes) {
        const ByteSpan entry = ByteSpan(table).subspan(start);
        entries_.push_back({static_cast<std::uint16_t>(number_in(entry.first(2))),
                            static_cast<TiffType>(number_in(entry.subspan(2, 2))), number_in(entry.subspan(4, word_)),
                            first + start + 4 + word_});
    }
    is_whole_ = count == stated;
    if (is_whole_) next_ = number_at(first + table.size(), word_);
}

const TiffDirectory::Entry* TiffDirectory::find(std::uint16_t tag) const {
    const auto found = std::ranges::find(entries_, tag, &Entry::tag);
    return found != entries_.end() ? &*found : nullptr;
}

std::optional<int> TiffDirectory::short_value(std::uint16_t tag) const {
    const Entry* entry = find(tag);
    if (entry == nullptr || entry->type != TiffType::u16 || entry->count != 1) return std::nullopt;
    return static_cast<int>(number_at(entry->field_offset, 2));
}

std::string TiffDirectory::text(std::uint16_t tag) const {
    const Entry* entry = find(tag);
    if (entry == nullptr || entry->type != TiffType::ascii) return "";
    std::vector<std::uint8_t> letters(std::min<std::uint64_t>(entry->count, 64 << 10));
    read_or_zeros(source_, entry->count <= word_ ? entry->field_offset : number_at(entry->field_offset, word_),
                  letters);
    return {letters.begin(), std::ranges::find(letters, 0)};
}

std::vector<std::uint8_t> TiffDirectory::bytes_of(const Entry& entry, std::uint64_t count) const {
    const std::size_t value_bytes = size_of(entry.type);
    if (value_bytes == 0) {
        fail(ErrorKind::corrupt, "corrupt TIFF: tag {} has the unknown type {}", entry.tag,
             static_cast<int>(entry.type));
    }
    const std::uint64_t start =
        entry.count <= word_ / value_bytes ? entry.field_offset : number_at(entry.field_offset, word_);
    if (start > source_.size() || count > (source_.size() - start) / value_bytes) {
        fail(ErrorKind::cut_short, "cut short: the {} values of TIFF tag {} start at byte {}, and the file has {}",
             entry.count, entry.tag, start, source_.size());
    }
    std::vector<std::uint8_t> values(count * value_bytes);
    read_or_zeros(source_, start, values);
    const auto step = static_cast<std::ptrdiff_t>(number_bytes(entry.type));
    for (auto value = values.begin(); is_big_endian_ && value != values.end(); value += step)
        std::reverse(value, value + step);
    return values;
}

std::vector<std::uint8_t> TiffDirectory::bytes(std::uint16_t tag) const {
    const Entry* entry = find(tag);
    return entry != nullptr ? bytes_of(*entry, entry->count) : std::vector<std::uint8_t>();
}

std::vector<std::uint64_t> TiffDirectory::numbers(std::uint16_t tag) const {
    const std::vector<std::uint8_t> all = bytes(tag);
    if (all.empty()) return {};
    const std::size_t size = number_bytes(find(tag)->type);
    std::vector<std::uint64_t> values(all.size() / size);
    for (std::size_t index = 0; index < values.size(); ++index) std::memcpy(&values[index], &all[index * size], size);
    return values;
}

std::uint64_t TiffDirectory::number(std::uint16_t tag, std::uint64_t otherwise) const {
    const Entry* entry = find(tag);
    if (entry == nullptr || entry->count == 0) return otherwise;
    std::uint64_t value = 0;
    const std::vector<std::uint8_t> first = bytes_of(*entry, 1);
    std::memcpy(&value, first.data(), number_bytes(entry->type));
    return value;
}

std::uint64_t TiffDirectory::number_in(ByteSpan bytes) const {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i)
        value = value << 8 | bytes[is_big_endian_ ? i : bytes.size() - 1 - i];
    return value;
}

std::uint64_t TiffDirectory::number_at(std::uint64_t offset, std::size_t bytes) const {
    std::array<std::uint8_t, 8> buffer{};
    read_or_zeros(source_, offset, std::span(buffer).first(bytes));
    return number_in(std::span(buffer).first(bytes));
}

std::optional<std::string> exif_orientation_warning(ByteSpan exif) {
    const MemorySource source(exif);
    const int orientation = TiffDirectory(source).short_value(tiff::orientation).value_or(1);
    if (orientation < 2 || orientation > 8) return std::nullopt;
    return fmt::format(
        "Exif's orientation ({}) is not applied: where Exif is ignored, the picture shows turned or mirrored",
        orientation);
}

}  // namespace pelwave::detail
