#pragma once

#include "io/deflate.hpp"
#include "io/tiff/tiff_grid.hpp"
#include "support/byte_reader.hpp"

namespace pelwave::detail {

/// The zlib stream of one strip or tile. libtiff stops at the last sample that it needs, and so misses the checksum of
/// a stream that damage has made longer.
class TiffDeflateBlock {
public:
    TiffDeflateBlock(const Source& source, const TiffGrid& grid, std::uint32_t index);

    /// The next bytes. These throw if the stream is damaged.
    void read(WritableBytes bytes);
    /// Goes on to the checksum, past the rows that pad the block.
    void finish();
    /// Only checks the stream.
    void verify();

private:
    void drain(std::size_t most_bytes);
    /// Makes progress or throws.
    void inflate_some(WritableBytes& output);
    [[noreturn]] void refuse(const char* fault) const;

    const Source& source_;
    const TiffGrid& grid_;
    std::uint32_t index_;
    ByteRange unread_;
    std::vector<std::uint8_t> buffer_;
    ByteSpan input_;
    Inflater inflater_;
    bool is_finished_ = false;
};

/// Whether `undo_predictor` knows the page's predictor at its depth.
bool is_known_predictor(const TiffGrid& grid);

/// Makes whole rows of a block, as they were inflated, into samples in the host's byte order.
void undo_predictor(const TiffGrid& grid, WritableBytes rows);

}  // namespace pelwave::detail
