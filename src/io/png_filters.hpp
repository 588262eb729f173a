#pragma once

#include "io/rows.hpp"

// PNG's row filters (ISO/IEC 15948, clause 9). A filtered row is its filter type and then its bytes.
namespace pelwave::detail {

enum class PngFilter : std::uint8_t { none, sub, up, average, paeth };

/// How many bytes must be readable before and after each row. Those before must be zero.
constexpr std::size_t png_row_margin = 8;

/// A row of zeros at first, with its margins.
class PngRow {
public:
    explicit PngRow(std::size_t size) : padded_(size + 2 * png_row_margin) {}

    [[nodiscard]] WritableBytes bytes() { return {padded_.data() + png_row_margin, size()}; }
    [[nodiscard]] const std::uint8_t* data() const { return padded_.data() + png_row_margin; }
    [[nodiscard]] std::size_t size() const { return padded_.size() - 2 * png_row_margin; }

private:
    std::vector<std::uint8_t> padded_;
};

/// The filter with the least sum of absolute differences, over a sample of the row.
PngFilter choose_png_filter(const PngRow& row, const PngRow& above, std::size_t pixel_bytes);

void filter_png_row(PngFilter filter, const PngRow& row, const PngRow& above, std::size_t pixel_bytes,
                    std::uint8_t* filtered);

/// `filtered` needs a margin after it too. Returns whether its filter type exists.
bool unfilter_png_row(const std::uint8_t* filtered, const PngRow& above, std::size_t pixel_bytes, PngRow& row);

}  // namespace pelwave::detail
