#include <algorithm>
#include <array>
#include <cstring>

#include "io/formats.hpp"
#include "io/tiff/tiff_metadata.hpp"
#include "io/tiff/tiff_samples.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

class TiffReader final : public PictureReader {
public:
    TiffReader(const Source& source, const TiffPage& page)
        : file_(source, page.directory), grid_(file_, source.size()), samples_(source, file_, grid_) {
        shape_ = grid_.shape;
        metadata_ = read_tiff_metadata(file_, warnings_);
        const int photometric = photometric_of(file_);
        if (photometric == PHOTOMETRIC_PALETTE) read_palette();
        inverts_ = photometric == PHOTOMETRIC_MINISWHITE && !shape_.format.is_signed();
        if (photometric == PHOTOMETRIC_MINISWHITE && !inverts_)
            warnings_.emplace_back("the samples are kept as they are, but not that the least of them is white");
        has_signed_lab_ = photometric == PHOTOMETRIC_CIELAB && metadata_.colour_space == ColourSpace::lab;
        const bool is_jpeg = grid_.compression == COMPRESSION_JPEG || grid_.compression == COMPRESSION_OJPEG;
        if (grid_.needs_rgba_reader && !is_jpeg)
            warnings_.emplace_back("the YCbCr samples are turned into RGB, with rounding");
        if (grid_.shape.format.bits() == 24)
            warnings_.emplace_back("the 24-bit samples are read in the file's byte order, which GDAL reverses");
        if (page.has_mask) warnings_.emplace_back("not carried over: the transparency mask");
        if ((file_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0)
            warnings_.emplace_back("the picture that is read is marked as a reduced copy of another");
    }

    [[nodiscard]] std::optional<StoredFrame> stored_frame() const {
        if (inverts_ || has_signed_lab_ || !palette_.empty()) return std::nullopt;
        std::optional<StoredFrame> frame = samples_.stored_frame();
        if (!frame) return std::nullopt;
        frame->warnings = warnings_;
        frame->metadata = metadata_;
        return frame;
    }

private:
    /// A palette has entries of 16 bits. Colours of 8 bits fill them in one of three ways, and come out as 8 again.
    void read_palette() {
        const Format& index = grid_.shape.format;
        std::array<const std::uint16_t*, 3> tables{};
        if (index.bits() > 16 || index.is_signed() ||
            TIFFGetField(file_.get(), TIFFTAG_COLORMAP, &tables[0], &tables[1], &tables[2]) != 1) {
            fail(ErrorKind::corrupt, "corrupt TIFF: it has no palette for its {} samples", to_string(index));
        }
        for (std::int64_t entry = 0; entry <= index.maximum(); ++entry) {
            for (const std::uint16_t* table : tables) palette_.push_back(table[entry]);
        }
        int bits = 16;
        for (const int factor : {257, 256, 1}) {
            const auto is_multiple = [factor](int value) { return value % factor == 0 && value / factor < 256; };
            if (!std::ranges::all_of(palette_, is_multiple)) continue;
            for (std::uint16_t& value : palette_) value /= factor;
            bits = 8;
            break;
        }
        if (grid_.shape.components() > 1 && bits != index.bits()) {
            fail(ErrorKind::unsupported, "TIFF with a palette of {} bits and further components of {} is not supported",
                 bits, index.bits());
        }
        shape_ = picture_shape(shape_.extent, Format::integer(bits), grid_.shape.components() + 2);
    }

    void read_row(std::size_t y, WritableBytes row) override {
        const bool had_complaint = !samples_.complaint().empty();
        if (palette_.empty()) {
            samples_.read_row(y, row);
        } else {
            indices_.resize(interleaved_row_bytes(grid_.shape));
            samples_.read_row(y, indices_);
            look_up(row);
        }
        if (inverts_) invert_grey(row);
        if (has_signed_lab_) flip_lab_signs(row, shape_);
        if (!had_complaint && !samples_.complaint().empty())
            warnings_.push_back(
                fmt::format("the compressed data is damaged, so some samples are made up ({})", samples_.complaint()));
    }

    void read_run(std::size_t y, WritableBytes rows) override {
        if (!palette_.empty() || !samples_.reads_runs()) return PictureReader::read_run(y, rows);
        samples_.read_run(y, rows);
        if (inverts_) invert_grey(rows);
        if (has_signed_lab_) flip_lab_signs(rows, shape_);
    }

    void look_up(WritableBytes row) const {
        const std::size_t index_bytes = size_of(grid_.shape.format.type());
        const std::size_t further_bytes = (grid_.shape.components() - 1) * index_bytes;
        const bool is_deep = shape_.format.bits() > 8;
        std::uint8_t* target = row.data();
        for (const std::uint8_t* pixel = indices_.data(); pixel < indices_.data() + indices_.size();
             pixel += index_bytes + further_bytes) {
            const std::uint16_t* colour = &palette_[3 * (index_bytes == 1 ? pixel[0] : pixel[0] | pixel[1] << 8)];
            for (int c = 0; c < 3; ++c) {
                *target++ = static_cast<std::uint8_t>(colour[c]);
                if (is_deep) *target++ = static_cast<std::uint8_t>(colour[c] >> 8);
            }
            target = std::copy_n(pixel + index_bytes, further_bytes, target);
        }
    }

    void invert_grey(WritableBytes row) const {
        const std::size_t sample_bytes = size_of(shape_.format.type());
        const std::size_t step = sample_bytes * shape_.components();
        for (std::size_t byte = 0; byte < sample_bytes; ++byte) {
            const auto ones = static_cast<std::uint8_t>(shape_.format.maximum() >> 8 * byte);
            for (std::size_t place = byte; place < row.size(); place += step) row[place] ^= ones;
        }
    }

    TiffFile file_;
    TiffGrid grid_;
    TiffSamples samples_;
    bool inverts_ = false;
    bool has_signed_lab_ = false;
    /// Red, green and blue of each entry.
    std::vector<std::uint16_t> palette_;
    std::vector<std::uint8_t> indices_;
};

}  // namespace

std::unique_ptr<PictureReader> open_tiff(const Source& source, const TiffPage& page) {
    return std::make_unique<TiffReader>(source, page);
}

std::optional<StoredFrame> find_tiff_frame(const Source& source, const TiffPage& page) {
    return TiffReader(source, page).stored_frame();
}

}  // namespace pelwave::detail
