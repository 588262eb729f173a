#pragma once

#include <set>
#include <string>

#include "support/byte_reader.hpp"

namespace pelwave::detail {

/// What a walk over a PNG's chunks finds.
struct PngChunks {
    /// What libpng is to see as the file: only the chunks that are used, and metadata that follows the pixels moved
    /// before them, so that it is known before the first row.
    std::vector<ByteRange> used;
    /// The types of those. That of XMP is "XMP".
    std::set<std::string> types;
    std::uint64_t pixel_bytes = 0;
    /// About the other chunks.
    std::vector<std::string> warnings;
};

PngChunks walk_png_chunks(const Source& source);

}  // namespace pelwave::detail
