#pragma once

#include <algorithm>
#include <map>
#include <memory>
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

    /// For a tag that points to a directory.
    void set_directory(std::uint16_t tag, TiffTags directory) {
        tags_[tag] = {TiffType::u32, {}, std::make_shared<const TiffTags>(std::move(directory))};
    }

    /// Adds those of the others that it lacks.
    void merge(TiffTags others) { tags_.merge(others.tags_); }
    [[nodiscard]] bool has(std::uint16_t tag) const { return tags_.contains(tag); }
    void keep_only(std::initializer_list<std::uint16_t> kept) {
        std::erase_if(tags_, [&](const auto& entry) { return std::ranges::count(kept, entry.first) == 0; });
    }

    /// Appends the directory and then its values to a file's bytes. `word` is 4, or 8 in BigTIFF.
    void append_to(std::vector<std::uint8_t>& file, std::size_t word, bool is_last) const {
        const std::vector<std::uint8_t> own = bytes_at(file.size(), word, is_last);
        file.insert(file.end(), own.begin(), own.end());
    }

    static void put(std::vector<std::uint8_t>& out, std::uint64_t value, std::size_t size) {
        for (std::size_t i = 0; i < size; ++i) out.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
    }

private:
    struct Entry {
        TiffType type;
        std::vector<std::uint8_t> bytes;
        std::shared_ptr<const TiffTags> directory = nullptr;
    };

    [[nodiscard]] std::vector<std::uint8_t> bytes_at(std::size_t start, std::size_t word, bool is_last) const {
        const std::size_t count_bytes = word == 8 ? 8 : 2;
        const std::size_t values_start = start + count_bytes + tags_.size() * (4 + 2 * word) + word;
        std::vector<std::uint8_t> table, values;
        put(table, tags_.size(), count_bytes);
        for (const auto& [tag, entry] : tags_) {
            const std::size_t offset = values_start + values.size();
            const std::vector<std::uint8_t> bytes =
                entry.directory ? entry.directory->bytes_at(offset, word, true) : entry.bytes;
            put(table, tag, 2);
            put(table, static_cast<std::uint16_t>(entry.directory && word == 8 ? TiffType::directory64 : entry.type),
                2);
            put(table, entry.directory ? 1 : bytes.size() / size_of(entry.type), word);
            const std::size_t entry_end = table.size() + word;
            if (bytes.size() > word) put(table, offset, word);
            std::vector<std::uint8_t>& place = bytes.size() > word ? values : table;
            place.insert(place.end(), bytes.begin(), bytes.end());
            table.resize(entry_end);
            values.resize(values.size() + values.size() % 2);
        }
        put(table, is_last ? 0 : values_start + values.size(), word);
        table.insert(table.end(), values.begin(), values.end());
        return table;
    }

    std::map<std::uint16_t, Entry> tags_;
};

}  // namespace pelwave::detail
