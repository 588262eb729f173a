#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "support/tiff_directory.hpp"

namespace pelwave::detail {

/// The tags of a little-endian directory that is to be written.
class TiffTags {
public:
    void set_bytes(std::uint16_t tag, TiffType type, std::vector<std::uint8_t> bytes) {
        tags_[tag] = {type, std::move(bytes)};
    }

    /// For integers, and for doubles as their bits.
    void set(std::uint16_t tag, TiffType type, const std::vector<std::uint64_t>& numbers) {
        std::vector<std::uint8_t> bytes;
        for (const std::uint64_t number : numbers) put(bytes, number, size_of(type));
        set_bytes(tag, type, std::move(bytes));
    }

    void set_text(std::uint16_t tag, const std::string& text) {
        set_bytes(tag, TiffType::ascii, {text.c_str(), text.c_str() + text.size() + 1});
    }

    void erase(std::uint16_t tag) { tags_.erase(tag); }
    void keep_only(std::initializer_list<std::uint16_t> kept) {
        std::erase_if(tags_, [&](const auto& entry) { return std::ranges::count(kept, entry.first) == 0; });
    }

    /// Appends the directory and then its values to a file's bytes. `word` is 4, or 8 in BigTIFF.
    void append_to(std::vector<std::uint8_t>& file, std::size_t word, bool is_last) const {
        const std::size_t count_bytes = word == 8 ? 8 : 2;
        const std::size_t values_start = file.size() + count_bytes + tags_.size() * (4 + 2 * word) + word;
        std::vector<std::uint8_t> values;
        put(file, tags_.size(), count_bytes);
        for (const auto& [tag, entry] : tags_) {
            const auto& [type, bytes] = entry;
            put(file, tag, 2);
            put(file, static_cast<std::uint16_t>(type), 2);
            put(file, bytes.size() / size_of(type), word);
            const std::size_t entry_end = file.size() + word;
            if (bytes.size() > word) put(file, values_start + values.size(), word);
            std::vector<std::uint8_t>& place = bytes.size() > word ? values : file;
            place.insert(place.end(), bytes.begin(), bytes.end());
            file.resize(entry_end);
            values.resize(values.size() + values.size() % 2);
        }
        put(file, is_last ? 0 : values_start + values.size(), word);
        file.insert(file.end(), values.begin(), values.end());
    }

    static void put(std::vector<std::uint8_t>& out, std::uint64_t value, std::size_t size) {
        for (std::size_t i = 0; i < size; ++i) out.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
    }

private:
    std::map<std::uint16_t, std::pair<TiffType, std::vector<std::uint8_t>>> tags_;
};

}  // namespace pelwave::detail
