#include "image/shape.hpp"
#include "io/fitting.hpp"
#include "io/format_table.hpp"
#include "io/formats.hpp"
#include "io/jpeg_segments.hpp"
#include "io/rows.hpp"
#include "support/fail.hpp"

// What each form of file can hold.
namespace pelwave {

using namespace detail;

namespace {

/// Why the form cannot hold such samples, or nothing.
std::string obstacle(const Shape& shape, PictureForm form) {
    const Format& format = shape.format;
    const int components = shape.components();
    const std::string name = format_of(form).name;
    if (shape.extent.pixels() == 0) return "a picture file cannot be empty";
    if (format.type() == SampleType::i64 || format.is_blue_first() || format.meaning() == Meaning::fixed_point)
        return "picture files hold plain samples of up to 32 bits, red first";
    if (form == PictureForm::tiff) return "";
    if (form == PictureForm::exr) {
        if (format.is_float() || format.type() == SampleType::u32) return "";
        return "OpenEXR holds floats and unsigned integers of 32 bits (.tif holds any)";
    }
    if (form == PictureForm::pfm) {
        if (format.type() != SampleType::f32) return "PFM holds floats of 32 bits (.tif holds any samples)";
        return components == 1 || components == 3 ? "" : "PFM holds one or three components (.exr and .tif any)";
    }
    if (format.is_float()) return name + " holds no floats (.exr and .tif do)";
    if (form == PictureForm::pgx) return components == 1 ? "" : "a PGX file holds one component";
    if (format.is_signed()) return name + " holds no signed samples (.tif and .pgx do)";
    if (form == PictureForm::jpeg) {
        if (format.bits() > 8) return "JPEG holds integers of up to 8 bits (.png up to 16, .tif up to 32)";
        const bool fits = shape.extent.width <= largest_jpeg_side && shape.extent.height <= largest_jpeg_side;
        return fits ? "" : fmt::format("JPEG holds up to {} pixels a side (.png and .tif more)", largest_jpeg_side);
    }
    if (format.bits() > 16) return name + " holds integers of up to 16 bits (.tif and .pgx up to 32)";
    if (form == PictureForm::pam) return "";
    if (form == PictureForm::png) return components <= 4 ? "" : "PNG holds up to four components (.tif any)";
    if (form == PictureForm::pgm && components != 1) return "a PGM file holds one component (.ppm three, .png four)";
    return components == 1 || components == 3 ? "" : "PNM holds one or three components (.png up to four, .tif any)";
}

Fitted fitted(const Shape& shape, PictureForm form, const Metadata& metadata, const PictureWriteOptions& options) {
    if (options.jpeg_quality < 1 || options.jpeg_quality > 100)
        fail(ErrorKind::argument, "the quality of a JPEG is 1 to 100, not {}", options.jpeg_quality);
    check_built(form);
    check_flat(shape, "written to a picture file");
    picture_shape(shape.extent, Format(shape.format.type()), shape.components());
    if (const std::string reason = obstacle(shape, form); !reason.empty())
        fail(ErrorKind::unsupported, "{}, and the picture is {}", reason, to_string(shape));
    return fit_to_form(shape, form, metadata, options);
}

}  // namespace

std::vector<std::string> check_writable(const Shape& shape, PictureForm form, const Metadata& metadata,
                                        const PictureWriteOptions& options) {
    return fitted(shape, form, metadata, options).warnings;
}

std::unique_ptr<PictureWriter> create_picture(const Shape& shape, PictureForm form, Sink& sink,
                                              const Metadata& metadata, const PictureWriteOptions& options) {
    const Fitted file = fitted(shape, form, metadata, options);
    if (form == PictureForm::png) return create_png(file.shape, sink, file.carried);
    if (form == PictureForm::jpeg) return create_jpeg(file.shape, sink, file.carried, options.jpeg_quality);
    if (form == PictureForm::tiff) return create_tiff(file.shape, sink, file.carried);
    if (form == PictureForm::exr) return create_exr(file.shape, sink, file.carried);
    return create_raster(file.shape, form, sink, file.carried);
}

std::optional<FrameFile> tiff_file(const FrameLayout& frame, const Metadata& metadata,
                                   const PictureWriteOptions& options) {
    validate(frame);
    if (frame.is_subsampled() || frame.components > 4) return std::nullopt;
    const Shape shape{frame.extent, Format::integer(frame.bits, frame.is_signed, frame.components)};
    const Fitted file = fitted(shape, PictureForm::tiff, metadata, options);
    if (tiff_depth(file.shape.format) % 8 != 0 || file.carried.colour_space == ColourSpace::lab) return std::nullopt;
    FrameLayout layout = frame.plain();
    layout.interleaved = true;
    return FrameFile{tiff_header(file.shape, file.carried), layout};
}

void write_picture(const HostView& picture, PictureForm form, Sink& sink, const Metadata& metadata,
                   const PictureWriteOptions& options) {
    const std::unique_ptr<PictureWriter> writer = create_picture(picture.shape(), form, sink, metadata, options);
    writer->write_rows(picture);
    writer->finish();
}

}  // namespace pelwave
