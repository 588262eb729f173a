#pragma once

#include <pelwave/shape.hpp>

#include "io/tiff/tiff_file.hpp"

namespace pelwave::detail {

/// How a page's samples are stored: in blocks, which are strips or tiles.
struct TiffGrid {
    /// Asks the codecs that offer a choice for plain samples. Throws, naming the cause, for samples that are not
    /// supported, and for blocks that the file cannot hold.
    TiffGrid(TiffFile& file, std::uint64_t file_bytes);

    /// Of the stored samples, before any palette.
    Shape shape;
    Extent block;
    bool is_tiled;
    std::uint16_t compression;
    /// 1, or as many as the components.
    std::size_t planes = 1;
    /// YCbCr that only libtiff's RGBA reader turns into RGB.
    bool needs_rgba_reader = false;

    [[nodiscard]] std::size_t block_components() const { return shape.components() / planes; }
    [[nodiscard]] std::size_t block_row_bytes() const;
    [[nodiscard]] std::size_t blocks_across() const;
    [[nodiscard]] std::uint32_t block_index(std::size_t column, std::size_t y, std::size_t plane) const;

private:
    void check_blocks(const TiffFile& file, std::uint64_t file_bytes) const;
};

/// For every further handle on a page that has a grid.
void ask_for_plain_samples(TiffFile& file);

}  // namespace pelwave::detail
