#pragma once

#include "io/deflate.hpp"
#include "io/png_filters.hpp"
#include "support/byte_reader.hpp"

namespace pelwave::detail {

/// Reads the rows of a PNG with 8 or 16 bits and no palette, transparent colour or interlacing, faster than libpng.
/// It gives up at anything damaged or unusual, and leaves it to libpng to say what that is.
class PngFastRows {
public:
    /// The ranges hold the chunks from the first IDAT on.
    PngFastRows(const Source& source, std::vector<ByteRange> chunks, const Shape& shape);

    /// The next row, in the host's byte order. Returns false on giving up, and must not be called again then.
    bool read(WritableBytes row);

private:
    bool inflate_rows();
    bool ends_properly();
    /// Makes progress or returns false.
    bool inflate_some(WritableBytes& output);
    bool load_input();
    bool take(WritableBytes target);

    const Source& source_;
    std::vector<ByteRange> ranges_;
    std::size_t next_range_ = 0;
    Format format_;
    std::size_t rows_to_inflate_;

    std::size_t left_in_chunk_ = 0;
    std::uint32_t crc_ = 0;
    std::vector<std::uint8_t> input_buffer_;
    ByteSpan input_;
    bool has_begun_ = false;

    Inflater inflater_;
    bool is_finished_ = false;
    std::vector<std::uint8_t> filtered_buffer_;
    ByteSpan filtered_;
    PngRow own_;
    PngRow above_;
};

}  // namespace pelwave::detail
