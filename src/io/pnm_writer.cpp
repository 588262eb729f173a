#include "io/buffered_output.hpp"
#include "io/formats.hpp"
#include "io/rows.hpp"
#include "support/fail.hpp"

// PNM, and PAM, PFM and PGX, which differ from it only in their headers.
namespace pelwave {

using namespace detail;

namespace {

std::string pnm_header(const Extent& extent, int components, const Format& format) {
    return fmt::format("P{}\n{} {}\n{}\n", components == 1 ? 5 : 6, extent.width, extent.height, format.maximum());
}

std::string tuple_type(const Format& format, const Metadata& metadata) {
    const ColourSpace space = metadata.colour_space;
    const std::string colours = space == ColourSpace::rgb    ? "RGB"
                                : space == ColourSpace::cmyk ? "CMYK"
                                : space != ColourSpace::grey ? "BANDS"
                                : format.bits() == 1         ? "BLACKANDWHITE"
                                                             : "GRAYSCALE";
    return metadata.alpha == Alpha::none ? colours : colours + "_ALPHA";
}

std::string raster_header_text(const Shape& shape, PictureForm form, const Metadata& metadata) {
    const auto [width, height, _] = shape.extent;
    const Format& format = shape.format;
    if (form == PictureForm::pgx)
        return fmt::format("PG ML {}{} {} {}\n", format.is_signed() ? '-' : '+', format.bits(), width, height);
    if (form == PictureForm::pfm)
        return fmt::format("P{}\n{} {}\n-1.0\n", shape.components() == 1 ? 'f' : 'F', width, height);
    if (form == PictureForm::pam) {
        return fmt::format("P7\nWIDTH {}\nHEIGHT {}\nDEPTH {}\nMAXVAL {}\nTUPLTYPE {}\nENDHDR\n", width, height,
                           shape.components(), format.maximum(), tuple_type(format, metadata));
    }
    return pnm_header(shape.extent, form == PictureForm::ppm ? 3 : shape.components(), format);
}

class RasterWriter final : public PictureWriter {
public:
    RasterWriter(const Shape& shape, PictureForm form, Sink& sink, const Metadata& metadata)
        : PictureWriter(shape),
          is_pfm_(form == PictureForm::pfm),
          repeats_(form == PictureForm::ppm && shape.components() == 1 ? 3 : 1),
          output_(sink, is_pfm_) {
        output_.write(as_byte_span(raster_header_text(shape, form, metadata)));
        first_row_ = output_.position();
    }

private:
    void write_row(std::size_t y, ByteSpan row) override {
        if (is_pfm_) {
            output_.seek(first_row_ + (shape_.extent.height - 1 - y) * row.size());
            return output_.write(row);
        }
        row = narrowed(row, shape_.format, narrow_);
        const std::size_t sample_bytes = Format::integer(shape_.format.bits()).pixel_bytes();
        stored_.resize(row.size() * repeats_);
        for (std::size_t copy = 0; copy < repeats_; ++copy)
            copy_samples(row.size() / sample_bytes, sample_bytes, row.data(), 1, &stored_[copy * sample_bytes],
                         repeats_);
        swap_bytes(stored_, sample_bytes);
        output_.write(stored_);
    }

    void write_end() override { output_.flush(); }

    /// PFM is little-endian and bottom-up; the others are neither.
    bool is_pfm_;
    /// Grey fills the three channels of a PPM.
    std::size_t repeats_;
    BufferedOutput output_;
    std::uint64_t first_row_ = 0;
    std::vector<std::uint8_t> narrow_;
    std::vector<std::uint8_t> stored_;
};

}  // namespace

FrameFile pnm_file(const FrameLayout& frame) {
    if (frame.is_subsampled()) fail(ErrorKind::unsupported, "PNM holds no subsampled chroma (.y4m and .raw do)");
    const Format format = Format::integer(frame.bits, frame.is_signed);
    check_writable({frame.extent, format, frame.components}, PictureForm::pnm);
    FrameLayout layout = frame.plain();
    layout.interleaved = layout.big_endian = true;
    return {pnm_header(frame.extent, frame.components, format), layout};
}

std::unique_ptr<PictureWriter> detail::create_raster(const Shape& shape, PictureForm form, Sink& sink,
                                                     const Metadata& metadata) {
    return std::make_unique<RasterWriter>(shape, form, sink, metadata);
}

}  // namespace pelwave
