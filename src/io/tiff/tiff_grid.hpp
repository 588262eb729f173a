#pragma once

#include <pelwave/shape.hpp>

#include "io/damage.hpp"
#include "io/formats.hpp"
#include "io/rows.hpp"
#include "io/tiff/tiff_file.hpp"
#include "support/byte_reader.hpp"

namespace pelwave::detail {

/// How a page's samples are stored: in blocks, which are strips or tiles.
struct TiffGrid {
    /// Asks the codecs that offer a choice for plain samples. Throws, naming the cause, for samples that are not
    /// supported. Blocks that the file cannot hold are damage.
    TiffGrid(TiffFile& file, std::uint64_t file_bytes, const TiffPage& page, Damage& damage);

    /// Of the stored samples, before any palette.
    Shape shape;
    Extent block;
    bool is_tiled;
    std::uint16_t compression;
    std::uint16_t predictor = PREDICTOR_NONE;
    bool has_reversed_bits;
    /// 1, or as many as the components.
    std::size_t planes = 1;
    /// YCbCr that only libtiff's RGBA reader turns into RGB.
    bool needs_rgba_reader = false;
    /// Those with neither an offset nor a size, as GDAL writes for areas without data.
    std::uint32_t absent_blocks = 0;
    /// Whether the file has all the bytes of every block.
    bool is_whole = true;

    [[nodiscard]] const char* block_name() const { return is_tiled ? "tile" : "strip"; }
    [[nodiscard]] bool fills_its_type() const {
        return shape.format.bits() == static_cast<int>(8 * size_of(shape.format.type()));
    }
    [[nodiscard]] std::uint32_t block_count() const;
    [[nodiscard]] std::size_t block_components() const { return shape.components() / planes; }
    [[nodiscard]] std::size_t block_row_bytes() const;
    [[nodiscard]] std::size_t blocks_across() const;
    [[nodiscard]] std::uint32_t block_index(std::size_t column, std::size_t y, std::size_t plane) const;
    [[nodiscard]] std::uint64_t block_offset(std::uint32_t index) const;
    /// As far as the file goes.
    [[nodiscard]] ByteRange held_bytes(std::uint32_t index) const;
    /// Whether it has no data at all.
    [[nodiscard]] bool lacks(std::uint32_t index) const { return !is_whole && held_bytes(index).size() == 0; }
    void to_host_order(WritableBytes rows) const;

private:
    void check_blocks(Damage& damage);
    void check_block(std::uint32_t index) const;

    TIFF* tiff_;
    std::uint64_t file_bytes_;
    std::uint64_t shift_;
};

/// For every further handle on a page that has a grid.
void ask_for_plain_samples(TiffFile& file);

}  // namespace pelwave::detail
