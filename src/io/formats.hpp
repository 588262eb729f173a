#pragma once

#include <pelwave/error.hpp>
#include <pelwave/frame_file.hpp>

// What each form of file offers to the public functions. Writers get a shape that `check_writable` has passed, and only
// the metadata that their form carries.
namespace pelwave::detail {

/// `raster` is a header of text and then samples: PNM, PAM, PFM or PGX.
enum class PictureKind { none, png, jpeg, tiff, exr, dpx, raster };

PictureKind picture_kind(const Source& source);

std::unique_ptr<PictureReader> open_png(const Source& source, const PictureReadOptions& options);
std::unique_ptr<PictureWriter> create_png(const Shape& shape, Sink& sink, const Metadata& metadata);
/// The depth of the PNG that holds such a picture.
int png_depth(const Shape& shape);
bool png_takes_profile(const Shape& shape, ByteSpan profile);

std::unique_ptr<PictureReader> open_jpeg(const Source& source, const PictureReadOptions& options);
std::unique_ptr<PictureWriter> create_jpeg(const Shape& shape, Sink& sink, const Metadata& metadata, int quality);

std::unique_ptr<PictureReader> open_raster(const Source& source, const PictureReadOptions& options);
std::unique_ptr<PictureWriter> create_raster(const Shape& shape, PictureForm form, Sink& sink,
                                             const Metadata& metadata);
/// Only for a binary PGM or PPM that needs no word said about it.
std::optional<StoredFrame> find_pnm_frame(const Source& source);

std::unique_ptr<PictureReader> open_dpx(const Source& source, const PictureReadOptions& options);
StoredFrame find_dpx_frame(const Source& source);

struct TiffPage {
    std::uint64_t directory = 0;
    /// Whether a directory with its transparency follows.
    bool has_mask = false;
    /// Whether a reduced picture of another shape follows, such as a slide's label.
    bool has_side_picture = false;
    /// Why the file's directories end before their last, if they do.
    std::shared_ptr<const Error> break_off{};
    /// The slices of a stack share one directory. This is how far the page's samples lie after the first slice's.
    std::uint64_t shift = 0;
    std::uint64_t stated_slices = 0;
    /// How many of them are pages, or 0 if the file is no stack.
    std::uint64_t slices = 0;
    bool ends_truncated_stack = false;
};

std::vector<TiffPage> tiff_pages(const Source& source);
std::unique_ptr<PictureReader> open_tiff(const Source& source, const TiffPage& page, const PictureReadOptions& options);
std::optional<StoredFrame> find_tiff_frame(const Source& source, const TiffPage& page);
/// All of a file but its rows, which follow without gaps.
std::string tiff_header(const Shape& shape, const Metadata& metadata);
std::unique_ptr<PictureWriter> create_tiff(const Shape& shape, Sink& sink, const Metadata& metadata);
/// The depth of the TIFF that holds such samples.
int tiff_depth(const Format& format);
/// The depths at which TIFF defines CIELab.
inline bool tiff_holds_lab(const Format& format) {
    return !format.is_signed() && (format.bits() == 8 || format.bits() == 16);
}
bool is_sound_geotiff(ByteSpan geotiff);

std::size_t exr_parts(const Source& source);
std::unique_ptr<PictureReader> open_exr(const Source& source, std::size_t part, const PictureReadOptions& options);
std::unique_ptr<PictureWriter> create_exr(const Shape& shape, Sink& sink, const Metadata& metadata);

/// Throws if the form's library was missing from the build.
void check_built(PictureForm form);

/// The warning for a TIFF that is not stored upright.
inline std::string unapplied_orientation(int orientation) {
    return "the orientation (" + std::to_string(orientation) +
           ") is not carried over: the picture is kept as it is stored, and shows turned or mirrored";
}

}  // namespace pelwave::detail
