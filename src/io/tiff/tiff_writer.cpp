#include <algorithm>

#include "io/formats.hpp"
#include "io/rows.hpp"
#include "io/tiff/tiff_metadata.hpp"
#include "support/arithmetic.hpp"

namespace pelwave::detail {

namespace {

std::size_t tiff_row_bytes(const Shape& shape) {
    return divide_up(shape.extent.width * shape.components() * tiff_depth(shape.format), 8);
}

/// A classic TIFF counts its bytes in 32 bits.
bool needs_big_tiff(const Shape& shape, const Metadata& metadata) {
    constexpr std::size_t directory_bytes = 1 << 20;
    const std::size_t attached = metadata.icc_profile.size() + metadata.xmp.size() + metadata.geotiff.size();
    return tiff_row_bytes(shape) * shape.extent.height + attached + directory_bytes > UINT32_MAX;
}

/// Interleaved strips without compression, which every program reads and which cost no time.
class TiffWriter final : public PictureWriter {
public:
    TiffWriter(const Shape& shape, Sink& sink, const Metadata& metadata)
        : PictureWriter(shape), file_(sink, needs_big_tiff(shape, metadata)), depth_(tiff_depth(shape.format)) {
        constexpr std::size_t strip_bytes = 256 << 10;
        const Format& format = shape.format;
        const std::size_t strip_rows =
            std::clamp<std::size_t>(strip_bytes / tiff_row_bytes(shape), 1, shape.extent.height);
        file_.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(shape.extent.width));
        file_.set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(shape.extent.height));
        file_.set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(strip_rows));
        file_.set(TIFFTAG_SAMPLESPERPIXEL, shape.components());
        file_.set(TIFFTAG_BITSPERSAMPLE, depth_);
        file_.set(TIFFTAG_SAMPLEFORMAT, format.is_float()    ? SAMPLEFORMAT_IEEEFP
                                        : format.is_signed() ? SAMPLEFORMAT_INT
                                                             : SAMPLEFORMAT_UINT);
        file_.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
        file_.set(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
        write_tiff_metadata(file_, shape.components(), metadata);
    }

private:
    void write_row(std::size_t y, ByteSpan row) override {
        row = narrowed(row, shape_.format, narrow_);
        if (depth_ != 8 && depth_ != 16 && depth_ != 32) {
            packed_.resize(tiff_row_bytes(shape_));
            pack_bits(row, depth_, packed_.data());
            row = packed_;
        }
        // Without compression and in the host's byte order, libtiff leaves the row as it is.
        file_.check(TIFFWriteScanline(file_.get(), const_cast<std::uint8_t*>(row.data()), y, 0) == 1);
    }

    void write_end() override { file_.finish(); }

    TiffFile file_;
    int depth_;
    std::vector<std::uint8_t> narrow_;
    std::vector<std::uint8_t> packed_;
};

}  // namespace

// Hardly any program reads signed samples that are packed, and programs disagree on the byte order of 24 bits.
int tiff_depth(const Format& format) {
    const bool is_widened = format.is_signed() || format.bits() == 24;
    return is_widened ? Format(Format::integer(format.bits()).type()).bits() : format.bits();
}

std::unique_ptr<PictureWriter> create_tiff(const Shape& shape, Sink& sink, const Metadata& metadata) {
    return std::make_unique<TiffWriter>(shape, sink, metadata);
}

}  // namespace pelwave::detail
