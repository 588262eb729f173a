#include "io/fitting.hpp"

#include <algorithm>
#include <utility>

#include <pelwave/georeferencing.hpp>

#include "colour/primaries.hpp"
#include "io/colour_tags.hpp"
#include "io/format_table.hpp"
#include "io/formats.hpp"
#include "io/jpeg_segments.hpp"
#include "io/rows.hpp"
#include "support/fail.hpp"
#include "support/tiff_exif.hpp"

namespace pelwave::detail {

namespace {

/// Metadata moves from `left_` to `carried` piece by piece. Whatever stays is named, so a new piece is named too.
class Fitting : public Fitted {
    using enum PictureForm;

public:
    Fitting(const Shape& picture, PictureForm form, Metadata metadata, const PictureWriteOptions& options)
        : Fitted{picture, {}, {}}, format_(format_of(form)), left_(std::move(metadata)) {
        carried.colour_space = std::exchange(left_.colour_space, ColourSpace::unknown);
        carried.alpha = std::exchange(left_.alpha, Alpha::none);
        is(tiff) && options.unpacked ? unpack() : fit_depth();
        settle_meaning();
        fit_colour_space();
        fit_alpha();
        fit_attachments();
        fit_description();
        if (const std::string lost = to_string(left_); !lost.empty())
            warnings.push_back(fmt::format("the {} file does not carry {}", format_.name, lost));
    }

private:
    [[nodiscard]] bool is(PictureForm form) const { return format_.form == form; }

    [[noreturn]] void refuse(std::string_view reason) const {
        fail(ErrorKind::unsupported, "{}, and the picture is {}", reason, to_string(shape));
    }

    void unpack() {
        const Format format = shape.format;
        if (format.is_float()) return;
        shape.format = Format(format.type(), format.channels(), Format(Format::integer(format.bits()).type()).bits());
    }

    void fit_depth() {
        const int bits = shape.format.bits();
        const int stored = is(png)    ? png_depth(shape)
                           : is(jpeg) ? 8
                           : is(tiff) ? tiff_depth(shape.format)
                           : is(exr)  ? static_cast<int>(8 * size_of(shape.format.type()))
                                      : bits;
        if (stored != bits) {
            warnings.push_back(fmt::format("the {}-bit samples are stored unscaled in a {}-bit {}{}", bits, stored,
                                           format_.name, is(png) || is(jpeg) ? ", so viewers show them dark" : ""));
        } else if (is(tiff) && bits % 8 != 0 && png_depth(shape) != bits) {
            // The few depths below a byte that PNG has are those that every reader of TIFF knows.
            warnings.push_back(
                fmt::format("the samples are packed at {} bits, which many programs cannot read; the "
                            "option unpacked stores them unscaled in whole bytes",
                            bits));
        }
    }

    void settle_meaning() {
        const int components = shape.components();
        ColourSpace& space = carried.colour_space;
        if (space == ColourSpace::unknown || colour_count(space) > components) {
            const bool has_alpha = carried.alpha != Alpha::none;
            const Metadata usual = usual_meaning(components);
            const bool is_usual = components <= 4 && (!has_alpha || components != 3);
            space = is_usual ? usual.colour_space : ColourSpace::other;
            if (is_usual && !has_alpha) carried.alpha = usual.alpha;
        }
        if (components == std::max(colour_count(space), 1)) carried.alpha = Alpha::none;
    }

    void fit_colour_space() {
        ColourSpace& space = carried.colour_space;
        const int components = shape.components();
        if (space == ColourSpace::cmyk && !is(tiff) && !is(pam) && !is(jpeg))
            refuse(fmt::format("{} holds no CMYK (.tif, .jpg and .pam do)", format_.name));
        if (is(jpeg) && components != 1 && components != 3 && (space != ColourSpace::cmyk || components != 4))
            refuse("JPEG holds grey, RGB or CMYK, and no alpha (.png and .tif do)");
        if (space == ColourSpace::lab && is(tiff) && tiff_holds_lab(shape.format)) return;
        // TIFF's only other label is grey.
        const bool is_taken_for_rgb =
            format_.holds_bands
                ? is(tiff) && space == ColourSpace::other && components == 3 && carried.alpha == Alpha::none
                : components >= 3 && space != ColourSpace::rgb && space != ColourSpace::cmyk;
        if (space == ColourSpace::sycc || space == ColourSpace::lab) {
            warnings.push_back(fmt::format("the samples are {}, and stay so, but viewers take them for RGB",
                                           space == ColourSpace::lab ? "CIELab" : "sYCC"));
        } else if (is_taken_for_rgb) {
            warnings.emplace_back("the components are not RGB, but viewers take them for it");
        } else {
            return;
        }
        space = ColourSpace::rgb;
        is_mislabelled_ = true;
    }

    void fit_alpha() {
        const bool is_alpha_there =
            format_.holds_bands ? carried.alpha != Alpha::none : shape.components() % 2 == 0 && !is(jpeg);
        if (is_alpha_there != (carried.alpha != Alpha::none)) {
            warnings.emplace_back(is_alpha_there ? "the last component is not alpha, but viewers take it for that"
                                                 : "alpha is stored as a plain component");
        } else if (carried.alpha == Alpha::straight && is(exr)) {
            warnings.emplace_back("the colours are not premultiplied by alpha, but OpenEXR's are taken to be");
        } else if (carried.alpha == Alpha::premultiplied && !is(exr) && !is(tiff)) {
            warnings.push_back(
                fmt::format("the colours are premultiplied by alpha, which {} cannot say", format_.name));
        }
    }

    template <typename Piece, typename Test>
    void carry_if(Piece Metadata::*piece, Test&& has_place) {
        if (left_.*piece != Piece() && has_place(left_.*piece)) carried.*piece = std::exchange(left_.*piece, Piece());
    }

    [[nodiscard]] bool takes_profile(ByteSpan profile) const {
        constexpr std::size_t space_offset = 16;
        const bool is_of_rgb = profile.size() >= space_offset + 4 &&
                               std::ranges::equal(profile.subspan(space_offset, 4), as_byte_span("RGB "));
        if (is_mislabelled_ && !is_of_rgb) return false;
        if (is(jpeg)) return profile.size() <= 255 * (largest_jpeg_segment - jpeg_icc_label.size() - 2);
        return is(png) ? png_takes_profile(shape, profile) : is(tiff);
    }

    /// In pixels per metre. PNG counts whole ones, and JFIF whole dots per inch, for grey and YCbCr only.
    [[nodiscard]] bool takes_density(double density) const {
        if (is(jpeg))
            return shape.components() < 4 && density * metres_per_inch >= 0.5 &&
                   density * metres_per_inch <= UINT16_MAX;
        return (is(png) || is(tiff) || is(exr)) && density >= (is(png) ? 0.5 : 1e-6) && density <= INT32_MAX;
    }

    void fit_attachments() {
        if (is(tiff)) {
            for (std::string& warning : gml_to_geotiff(left_)) warnings.push_back(std::move(warning));
        }
        const auto fits_segment = [&](std::string_view label, std::size_t bytes) {
            return is(jpeg) && label.size() + bytes <= largest_jpeg_segment;
        };
        carry_if(&Metadata::icc_profile, [&](ByteSpan profile) { return takes_profile(profile); });
        carry_if(&Metadata::resolution,
                 [&](const auto& both) { return takes_density(both->x) && takes_density(both->y); });
        carry_if(&Metadata::xmp, [&](const std::string& xmp) {
            return is(png) || is(tiff) || fits_segment(jpeg_xmp_label, xmp.size());
        });
        carry_if(&Metadata::exif, [&](ByteSpan exif) {
            return is(png) || (is(tiff) && tags_in_exif(exif)) || fits_segment(jpeg_exif_label, exif.size());
        });
        carry_if(&Metadata::geotiff, [&](ByteSpan geotiff) { return is(tiff) && is_sound_geotiff(geotiff); });
    }

    /// Forms without code points get a profile that holds them.
    void fit_description() {
        if (!left_.colour || is_mislabelled_) return;
        const bool is_grey = carried.colour_space == ColourSpace::grey;
        ColourDescription colour = *left_.colour;
        if (is_grey) colour.matrix = MatrixCoefficients::identity;
        if (colour.matrix != MatrixCoefficients::identity || (!is_grey && carried.colour_space != ColourSpace::rgb))
            return;
        const bool has_no_primaries = colour.primaries == ColourPrimaries::unspecified;
        const bool is_light = colour.full_range && (colour.transfer == TransferCurve::linear ||
                                                    colour.transfer == TransferCurve::unspecified);
        bool is_stated = is(png) ||
                         (is(exr) && is_light && (has_no_primaries || chromaticities_of(colour.primaries))) ||
                         (is(pfm) && is_light && (has_no_primaries || colour.primaries == ColourPrimaries::bt709));
        if ((is(tiff) || is(jpeg)) && carried.icc_profile.empty() && colour != srgb_description) {
            carried.icc_profile = icc_profile_for(colour, is_grey);
            is_stated = !carried.icc_profile.empty();
        }
        if (is_stated) carried.colour = colour;
        if (is_stated || (colour == srgb_description && !is(exr))) left_.colour.reset();
    }

    const PictureFormat& format_;
    Metadata left_;
    /// Whether the file says RGB of samples that are not.
    bool is_mislabelled_ = false;
};

}  // namespace

Fitted fit_to_form(const Shape& shape, PictureForm form, const Metadata& metadata, const PictureWriteOptions& options) {
    Fitting fitting(shape, form, metadata, options);
    return {fitting.shape, std::move(fitting.carried), std::move(fitting.warnings)};
}

}  // namespace pelwave::detail
