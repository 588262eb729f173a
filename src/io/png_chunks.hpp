#pragma once

#include <optional>
#include <set>
#include <string>

#include <pelwave/colour_description.hpp>
#include <pelwave/error.hpp>

#include "support/byte_reader.hpp"

namespace pelwave::detail {

/// What a walk over a PNG's chunks finds.
struct PngChunks {
    /// What libpng is to see as the file: only the chunks that are used, and metadata that follows the pixels moved
    /// before them, so that it is known before the first row.
    std::vector<ByteRange> used;
    /// The end of `used`, from the first IDAT on.
    std::vector<ByteRange> from_pixels_on;
    /// The types of those. That of XMP is "XMP".
    std::set<std::string> types;
    std::uint64_t pixel_bytes = 0;
    std::optional<ColourDescription> colour;
    /// Why the walk ended after an IDAT chunk and before IEND, if it did.
    std::optional<Error> break_off;
    bool breaks_off_in_pixels = false;
    /// About the other chunks.
    std::vector<std::string> warnings;
};

PngChunks walk_png_chunks(const Source& source);

/// Fills the target from the ranges from `next` on, and uses them up. Returns whether they held enough.
bool read_from_ranges(const Source& source, std::vector<ByteRange>& ranges, std::size_t& next,
                      std::span<std::uint8_t> target);

}  // namespace pelwave::detail
