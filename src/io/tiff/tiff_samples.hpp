#pragma once

#include <array>

#include <pelwave/frame_file.hpp>

#include "io/rows.hpp"
#include "io/tiff/tiff_decoder.hpp"

namespace pelwave::detail {

/// Decodes a page's strips or tiles into rows of whole samples, holding as little as their kind allows.
class TiffSamples {
public:
    TiffSamples(const Source& source, TiffFile& file, const TiffGrid& grid, Damage& damage,
                std::vector<std::string>& warnings);

    /// Takes GDAL's no-data value, or no text for 0. Returns the value that the samples of absent blocks then have.
    double fill_absent_with(const std::string& no_data);

    void read_row(std::size_t y, WritableBytes row);

    /// Uncompressed, interleaved strips can be read many rows at a time.
    [[nodiscard]] bool reads_runs() const { return method_ == Method::in_place && grid_.planes == 1 && grid_.is_whole; }
    void read_run(std::size_t y, WritableBytes rows);

    /// Where the page's samples lie as a frame, if they do.
    [[nodiscard]] std::optional<StoredFrame> stored_frame() const;

private:
    enum class Method {
        in_place,   ///< Strips without compression, straight from the source.
        scanlines,  ///< Large compressed strips, a row at a time.
        bands,      ///< All the blocks that lie beside each other, at once.
        rgba,       ///< The same, by libtiff's RGBA reader.
    };

    [[nodiscard]] double band_bytes() const;
    void load_band(std::size_t y);
    /// Packed as in the file, but in the host's byte order.
    const std::uint8_t* stored_row(std::size_t column, std::size_t y, std::size_t plane);
    /// These three are for uncompressed strips.
    [[nodiscard]] std::uint64_t row_offset(std::size_t y, std::size_t plane) const;
    /// How many rows from `y` on, up to `most`, follow each other in the file.
    [[nodiscard]] std::size_t contiguous_rows(std::size_t y, std::size_t plane, std::size_t most) const;
    void read_stored(std::size_t y, std::size_t plane, WritableBytes rows) const;
    void place(const std::uint8_t* stored, std::size_t count, std::uint8_t* target);

    const Source& source_;
    TiffFile& file_;
    const TiffGrid& grid_;
    Method method_;
    TiffDecoder decoder_;
    /// Its pages cost nothing until a decoder fills them.
    std::unique_ptr<std::uint8_t[]> band_;
    std::vector<std::uint8_t> stored_;
    std::vector<std::uint8_t> reordered_;
    std::vector<std::uint8_t> unpacked_;
    std::array<std::uint8_t, 8> absent_sample_{};
};

}  // namespace pelwave::detail
