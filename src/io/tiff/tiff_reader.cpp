#include "io/formats.hpp"
#include "io/tiff/tiff_colour.hpp"
#include "io/tiff/tiff_metadata.hpp"
#include "io/tiff/tiff_palette.hpp"
#include "io/tiff/tiff_samples.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

class TiffReader final : public PictureReader {
public:
    TiffReader(const Source& source, const TiffPage& page, const PictureReadOptions& options)
        : damage_(options, warnings_),
          file_(source, page.directory),
          directory_(source, page.directory),
          grid_(file_, source.size(), page, damage_),
          samples_(source, file_, grid_, damage_, warnings_) {
        shape_ = grid_.shape;
        metadata_ = read_tiff_metadata(file_, directory_, warnings_);
        orientation_ = static_cast<Turn>(file_.field<std::uint16_t>(TIFFTAG_ORIENTATION, ORIENTATION_TOPLEFT));
        const int photometric = photometric_of(file_);
        if (photometric == PHOTOMETRIC_PALETTE) shape_ = palette_.emplace(file_, grid_.shape).shape();
        inverts_ = photometric == PHOTOMETRIC_MINISWHITE && !shape_.format.is_signed();
        has_signed_lab_ = photometric == PHOTOMETRIC_CIELAB && metadata_.colour_space == ColourSpace::lab;
        if (photometric == PHOTOMETRIC_MINISWHITE && !inverts_)
            warnings_.emplace_back("the samples are kept as they are, but not that the least of them is white");
        if (grid_.absent_blocks > 0) {
            const double value = samples_.fill_absent_with(directory_.text(TIFFTAG_GDAL_NODATA));
            warnings_.push_back(fmt::format("the TIFF is sparse: {} of its {} {}s are absent, and are read as {}",
                                            grid_.absent_blocks, grid_.block_count(), grid_.block_name(), value));
        }
        name_oddities(page);
    }

    [[nodiscard]] std::optional<StoredFrame> stored_frame() const {
        if (inverts_ || has_signed_lab_ || palette_) return std::nullopt;
        std::optional<StoredFrame> frame = samples_.stored_frame();
        if (!frame) return std::nullopt;
        frame->warnings = warnings_;
        frame->metadata = metadata_;
        return frame;
    }

private:
    void name_oddities(const TiffPage& page) {
        const bool is_jpeg = grid_.compression == COMPRESSION_JPEG || grid_.compression == COMPRESSION_OJPEG;
        if (grid_.needs_rgba_reader && !is_jpeg)
            warnings_.emplace_back("the YCbCr samples are turned into RGB, with rounding");
        if (grid_.shape.format.bits() == 24)
            warnings_.emplace_back("the 24-bit samples are read in the file's byte order, which GDAL reverses");
        if (page.has_mask) warnings_.emplace_back("not carried over: the transparency mask");
        if (page.has_side_picture)
            warnings_.emplace_back("not carried over: a small picture of another shape, such as a slide's label");
        if (page.stated_slices > 1 && page.slices == 0)
            warnings_.push_back(
                fmt::format("the TIFF tells of a stack of {} slices, but only one is found", page.stated_slices));
        if ((file_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0)
            warnings_.emplace_back("the picture that is read is marked as a reduced copy of another");
    }

    void read_row(std::size_t y, WritableBytes row) override {
        if (palette_) {
            indices_.resize(interleaved_row_bytes(grid_.shape));
            samples_.read_row(y, indices_);
            return palette_->look_up(indices_, row);
        }
        samples_.read_row(y, row);
        recode(row);
    }

    void read_run(std::size_t y, WritableBytes rows) override {
        if (palette_ || !samples_.reads_runs()) return PictureReader::read_run(y, rows);
        samples_.read_run(y, rows);
        recode(rows);
    }

    void recode(WritableBytes rows) const {
        if (has_signed_lab_) flip_lab_signs(rows, shape_);
        if (!inverts_) return;
        const std::size_t sample_bytes = size_of(shape_.format.type());
        const std::size_t step = sample_bytes * shape_.components();
        for (std::size_t byte = 0; byte < sample_bytes; ++byte) {
            const auto ones = static_cast<std::uint8_t>(shape_.format.maximum() >> 8 * byte);
            for (std::size_t place = byte; place < rows.size(); place += step) rows[place] ^= ones;
        }
    }

    Damage damage_;
    TiffFile file_;
    TiffDirectory directory_;
    TiffGrid grid_;
    TiffSamples samples_;
    bool inverts_ = false;
    bool has_signed_lab_ = false;
    std::optional<TiffPalette> palette_;
    std::vector<std::uint8_t> indices_;
};

}  // namespace

std::unique_ptr<PictureReader> open_tiff(const Source& source, const TiffPage& page,
                                         const PictureReadOptions& options) {
    return std::make_unique<TiffReader>(source, page, options);
}

std::optional<StoredFrame> find_tiff_frame(const Source& source, const TiffPage& page) {
    return TiffReader(source, page, {}).stored_frame();
}

}  // namespace pelwave::detail
