#pragma once

#include "io/buffered_output.hpp"
#include "io/rows.hpp"

namespace pelwave::detail {

/// Writes a PNG from its first IDAT chunk on. Bands of rows are filtered and compressed each by itself, on all cores,
/// and joined into one zlib stream. The bands depend only on the shape, and so the bytes only on the picture.
class PngBandWriter {
public:
    PngBandWriter(const Shape& shape, BufferedOutput& output);

    /// Any number of whole rows. With the picture's last row, the file ends.
    void write(ByteSpan rows);

private:
    struct Band {
        std::vector<std::uint8_t> deflated;
        /// Of the filtered rows.
        std::uint32_t adler = 1;
        std::size_t filtered_bytes = 0;
    };

    void write_batch(ByteSpan rows);
    /// `above` is empty for the first band.
    [[nodiscard]] Band compress(ByteSpan rows, ByteSpan above) const;
    /// Packed and big-endian.
    void store(ByteSpan row, WritableBytes stored, std::vector<std::uint8_t>& narrow) const;
    void write_chunk(std::string_view type, ByteSpan content);

    BufferedOutput& output_;
    Format format_;
    int depth_;
    std::size_t pixel_bytes_;
    std::size_t stored_row_bytes_;
    /// These four count the bytes of rows as they are handed in. A batch is the bands that are compressed at once.
    std::size_t row_bytes_;
    std::size_t band_bytes_;
    std::size_t batch_bytes_;
    std::size_t bytes_left_;
    /// Rows of the next batch, if it comes in parts.
    std::vector<std::uint8_t> waiting_;
    std::vector<std::uint8_t> last_row_;
    std::uint32_t adler_ = 1;
};

}  // namespace pelwave::detail
