#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>

namespace pelwave::detail {

/// Sorts stably, from the least key up, in one pass for each digit in which the keys differ.
template <int digits, int digit_bits, typename Item, typename KeyOf>
void radix_sort(std::span<Item> items, KeyOf key_of) {
    const auto digit_of = [&](const Item& item, int digit) {
        return key_of(item) >> digit_bits * digit & ((1U << digit_bits) - 1);
    };
    std::array<std::array<std::uint32_t, 1U << digit_bits>, digits> counts{};
    for (const Item& item : items) {
        for (int digit = 0; digit < digits; ++digit) ++counts[digit][digit_of(item, digit)];
    }
    const auto spare = std::make_unique_for_overwrite<Item[]>(items.size());
    std::span<Item> from = items, to(spare.get(), items.size());
    for (int digit = 0; digit < digits && !items.empty(); ++digit) {
        auto& next = counts[digit];
        if (next[digit_of(items[0], digit)] == items.size()) continue;
        std::exclusive_scan(next.begin(), next.end(), next.begin(), 0U);
        for (const Item& item : from) to[next[digit_of(item, digit)]++] = item;
        std::swap(from, to);
    }
    if (from.data() != items.data()) std::copy(from.begin(), from.end(), items.begin());
}

}  // namespace pelwave::detail
