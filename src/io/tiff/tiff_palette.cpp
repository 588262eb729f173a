#include "io/tiff/tiff_palette.hpp"

#include <algorithm>
#include <array>

#include "support/fail.hpp"

namespace pelwave::detail {

// A palette has entries of 16 bits. Colours of 8 bits fill them in one of three ways, and come out as 8 again.
TiffPalette::TiffPalette(const TiffFile& file, const Shape& stored) : stored_(stored) {
    const Format& index = stored.format;
    std::array<const std::uint16_t*, 3> tables{};
    if (index.bits() > 16 || index.is_signed() ||
        TIFFGetField(file.get(), TIFFTAG_COLORMAP, &tables[0], &tables[1], &tables[2]) != 1) {
        fail(ErrorKind::corrupt, "corrupt TIFF: it has no palette for its {} samples", to_string(index));
    }
    for (std::int64_t entry = 0; entry <= index.maximum(); ++entry) {
        for (const std::uint16_t* table : tables) colours_.push_back(table[entry]);
    }
    int bits = 16;
    for (const int factor : {257, 256, 1}) {
        const auto is_multiple = [factor](int value) { return value % factor == 0 && value / factor < 256; };
        if (!std::ranges::all_of(colours_, is_multiple)) continue;
        if (stored.components() == 1 || index.bits() <= 8) bits = 8;
        for (std::uint16_t& value : colours_) value = value / factor * (bits == 8 ? 1 : 257);
        break;
    }
    shape_ = picture_shape(stored.extent, Format::integer(bits), stored.components() + 2);
}

void TiffPalette::look_up(ByteSpan indices, WritableBytes row) const {
    const bool has_deep_indices = stored_.format.bits() > 8;
    const bool is_deep = shape_.format.bits() > 8;
    const auto stored_most = static_cast<std::uint32_t>(stored_.format.maximum());
    const auto most = static_cast<std::uint32_t>(shape_.format.maximum());
    const int components = stored_.components();
    const std::uint8_t* next = indices.data();
    std::uint8_t* target = row.data();
    const auto take = [&] {
        const std::uint32_t low = *next++;
        return has_deep_indices ? low | *next++ << 8 : low;
    };
    const auto put = [&](std::uint32_t value) {
        *target++ = static_cast<std::uint8_t>(value);
        if (is_deep) *target++ = static_cast<std::uint8_t>(value >> 8);
    };
    for (std::size_t x = 0; x < shape_.extent.width; ++x) {
        for (const std::uint16_t value : std::span(colours_).subspan(std::size_t{3} * take(), 3)) put(value);
        for (int c = 1; c < components; ++c) put((take() * most + stored_most / 2) / stored_most);
    }
}

}  // namespace pelwave::detail
