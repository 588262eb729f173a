#include "io/png_filters.hpp"

#include <algorithm>
#include <array>
#include <cstring>

// As in the standard, a is the byte to the left, b the one above, and c the one above a.
namespace pelwave::detail {

namespace {

constexpr int png_filter_count = 5;

template <typename Bytes>
Bytes lesser(Bytes a, Bytes b) {
    return a < b ? a : b;
}

template <typename Bytes>
Bytes absolute_gap(Bytes a, Bytes b) {
    return (a < b ? b : a) - lesser(a, b);
}

/// For a byte or a vector of them. Nothing in it needs more than 8 bits, or a branch.
template <PngFilter filter, typename Bytes>
Bytes predicted(Bytes a, Bytes b, Bytes c) {
    if constexpr (filter == PngFilter::none) return Bytes{};
    if constexpr (filter == PngFilter::sub) return a;
    if constexpr (filter == PngFilter::up) return b;
    if constexpr (filter == PngFilter::average) return (a & b) + ((a ^ b) >> 1);
    const Bytes pa = absolute_gap(b, c);
    const Bytes pb = absolute_gap(a, c);
    // With a and b on one side of c, pc is pa + pb, which never wins; pa | pb does not either.
    const Bytes pc = (lesser(a, c) == c) == (lesser(b, c) == c) ? pa | pb : absolute_gap(pa, pb);
    const Bytes least = lesser(lesser(pa, pb), pc);
    return pa == least ? a : pb == least ? b : c;
}

template <typename Visitor>
void visit_png_filter(PngFilter filter, Visitor&& visitor) {
    switch (filter) {
        case PngFilter::none: return visitor.template operator()<PngFilter::none>();
        case PngFilter::sub: return visitor.template operator()<PngFilter::sub>();
        case PngFilter::up: return visitor.template operator()<PngFilter::up>();
        case PngFilter::average: return visitor.template operator()<PngFilter::average>();
        case PngFilter::paeth: return visitor.template operator()<PngFilter::paeth>();
    }
}

using ByteLanes = std::uint8_t __attribute__((vector_size(16)));
using WordVector = std::uint64_t __attribute__((vector_size(16)));

ByteLanes load_vector(const std::uint8_t* bytes) {
    ByteLanes vector;
    std::memcpy(&vector, bytes, sizeof vector);
    return vector;
}

/// The largest pixel has 8 bytes. Lanes past a smaller one hold what follows it.
ByteLanes load_pixel(const std::uint8_t* bytes) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return reinterpret_cast<ByteLanes>(WordVector{word, 0});
}

void filter_bytes(PngFilter type, const std::uint8_t* row, const std::uint8_t* above, std::size_t count,
                  std::size_t pixel_bytes, std::uint8_t* target) {
    visit_png_filter(type, [=]<PngFilter filter>() {
        const std::uint8_t* left = row - pixel_bytes;
        const std::uint8_t* above_left = above - pixel_bytes;
        std::size_t i = 0;
        for (; i + sizeof(ByteLanes) <= count; i += sizeof(ByteLanes)) {
            const ByteLanes residuals =
                load_vector(row + i) -
                predicted<filter>(load_vector(left + i), load_vector(above + i), load_vector(above_left + i));
            std::memcpy(target + i, &residuals, sizeof residuals);
        }
        for (; i < count; ++i) target[i] = row[i] - predicted<filter>(left[i], above[i], above_left[i]);
    });
}

}  // namespace

PngFilter choose_png_filter(const PngRow& row, const PngRow& above, std::size_t pixel_bytes) {
    constexpr std::size_t run_bytes = 128;
    const std::size_t step = row.size() <= 8 * run_bytes ? run_bytes : 4 * run_bytes;
    std::array<std::uint64_t, png_filter_count> costs{};
    for (std::size_t start = 0; start < row.size(); start += step) {
        std::array<std::uint8_t, run_bytes> residuals{};
        for (int type = 0; type < png_filter_count; ++type) {
            filter_bytes(static_cast<PngFilter>(type), row.data() + start, above.data() + start,
                         std::min(run_bytes, row.size() - start), pixel_bytes, residuals.data());
            std::uint16_t cost = 0;
            for (const std::uint8_t residual : residuals) cost += lesser<std::uint8_t>(residual, -residual);
            costs[type] += cost;
        }
    }
    return static_cast<PngFilter>(std::ranges::min_element(costs) - costs.begin());
}

void filter_png_row(PngFilter filter, const PngRow& row, const PngRow& above, std::size_t pixel_bytes,
                    std::uint8_t* filtered) {
    filtered[0] = static_cast<std::uint8_t>(filter);
    filter_bytes(filter, row.data(), above.data(), row.size(), pixel_bytes, filtered + 1);
}

bool unfilter_png_row(const std::uint8_t* filtered, const PngRow& above, std::size_t pixel_bytes, PngRow& row) {
    if (filtered[0] >= png_filter_count) return false;
    const auto unfilter = [=, upper = above.data(), target = row.bytes()]<PngFilter filter>() {
        // Each pixel needs the one before it, so a vector holds only one. The next store overwrites its other lanes.
        constexpr bool needs_left = filter != PngFilter::none && filter != PngFilter::up;
        const std::size_t step = needs_left ? pixel_bytes : png_row_margin;
        ByteLanes a{};
        ByteLanes c{};
        for (std::size_t i = 0; i < target.size(); i += step) {
            const ByteLanes b = load_pixel(upper + i);
            a = load_pixel(filtered + 1 + i) + predicted<filter>(a, b, c);
            c = b;
            const std::uint64_t pixel = reinterpret_cast<WordVector>(a)[0];
            std::memcpy(target.data() + i, &pixel, sizeof pixel);
        }
    };
    visit_png_filter(static_cast<PngFilter>(filtered[0]), unfilter);
    return true;
}

}  // namespace pelwave::detail
