#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace pelwave::detail {

/// Sorts stably, from the least key up, in one pass for each byte in which the keys differ.
template <typename Item, typename KeyOf>
void radix_sort(std::span<Item> items, KeyOf key_of) {
    using Key = decltype(key_of(items[0]));
    std::array<std::array<std::uint32_t, 256>, sizeof(Key)> counts{};
    for (const Item& item : items) {
        const Key key = key_of(item);
        for (std::size_t byte = 0; byte < sizeof(Key); ++byte) ++counts[byte][key >> 8 * byte & 0xFF];
    }
    std::vector<Item> spare(items.size());
    std::span<Item> from = items, to = spare;
    for (std::size_t byte = 0; byte < sizeof(Key) && !items.empty(); ++byte) {
        auto& next = counts[byte];
        if (next[key_of(items[0]) >> 8 * byte & 0xFF] == items.size()) continue;
        std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
        for (const Item& item : from) to[next[key_of(item) >> 8 * byte & 0xFF]++] = item;
        std::swap(from, to);
    }
    if (from.data() != items.data()) std::copy(from.begin(), from.end(), items.begin());
}

}  // namespace pelwave::detail
