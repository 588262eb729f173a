#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "image/shape.hpp"
#include "io/formats.hpp"
#include "io/rows.hpp"
#include "support/fail.hpp"

// What each form of file can hold.
namespace pelwave {

using namespace detail;

namespace {

struct FormRules {
    PictureForm form;
    std::string_view extension;
    const char* name;
    bool holds_profile_and_xmp = false;
    bool holds_resolution = false;
    /// Whether it can tell further components from colours and alpha.
    bool holds_bands = false;
};

constexpr std::array<FormRules, 10> form_rules{{{PictureForm::png, ".png", "PNG", true, true},
                                                {PictureForm::tiff, ".tif", "TIFF", true, true, true},
                                                {PictureForm::tiff, ".tiff", "TIFF", true, true, true},
                                                {PictureForm::exr, ".exr", "OpenEXR", false, true, true},
                                                {PictureForm::pgm, ".pgm", "PGM"},
                                                {PictureForm::ppm, ".ppm", "PPM"},
                                                {PictureForm::pnm, ".pnm", "PNM"},
                                                {PictureForm::pam, ".pam", "PAM", false, false, true},
                                                {PictureForm::pfm, ".pfm", "PFM"},
                                                {PictureForm::pgx, ".pgx", "PGX"}}};

/// Why the form cannot hold such samples, or nothing.
std::string obstacle(const Shape& shape, const FormRules& rules) {
    const Format& format = shape.format;
    const PictureForm form = rules.form;
    const int components = shape.components();
    const std::string name = rules.name;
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
    if (format.bits() > 16) return name + " holds integers of up to 16 bits (.tif and .pgx up to 32)";
    if (form == PictureForm::pam) return "";
    if (form == PictureForm::png) return components <= 4 ? "" : "PNG holds up to four components (.tif any)";
    if (form == PictureForm::pgm && components != 1) return "a PGM file holds one component (.ppm three, .png four)";
    return components == 1 || components == 3 ? "" : "PNM holds one or three components (.png up to four, .tif any)";
}

/// Checks a picture against a form, and works out which of its metadata goes into the file.
class Fitting {
public:
    Fitting(const Shape& shape, PictureForm form, Metadata metadata)
        : carried(std::move(metadata)), shape_(shape), rules_(*std::ranges::find(form_rules, form, &FormRules::form)) {
        check_built(form);
        check_flat(shape, "written to a picture file");
        picture_shape(shape.extent, Format(shape.format.type()), shape.components());
        if (const std::string reason = obstacle(shape, rules_); !reason.empty()) refuse(reason);
        fit_depth();
        settle_meaning();
        fit_colours();
        fit_alpha();
        fit_attachments();
    }

    Metadata carried;
    std::vector<std::string> warnings;

private:
    [[nodiscard]] bool is(PictureForm form) const { return rules_.form == form; }

    [[noreturn]] void refuse(std::string_view reason) const {
        fail(ErrorKind::unsupported, "{}, and the picture is {}", reason, to_string(shape_));
    }

    void fit_depth() {
        const int bits = shape_.format.bits();
        const int stored = is(PictureForm::png)    ? png_depth(shape_)
                           : is(PictureForm::tiff) ? tiff_depth(shape_.format)
                           : is(PictureForm::exr)  ? static_cast<int>(8 * size_of(shape_.format.type()))
                                                   : bits;
        if (stored == bits) return;
        warnings.push_back(fmt::format("the {}-bit samples are stored unscaled in a {}-bit {}{}", bits, stored,
                                       rules_.name, is(PictureForm::png) ? ", so viewers show them dark" : ""));
    }

    /// Afterwards the colours and alpha are known, and the picture has components for them.
    void settle_meaning() {
        const int components = shape_.components();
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

    void fit_colours() {
        ColourSpace& space = carried.colour_space;
        if (space == ColourSpace::cmyk && !is(PictureForm::tiff) && !is(PictureForm::pam))
            refuse(fmt::format("{} holds no CMYK (.tif and .pam do)", rules_.name));
        if (space == ColourSpace::sycc) {
            warnings.emplace_back("the samples are sYCC, and stay so, but viewers take them for RGB");
            space = ColourSpace::rgb;
        } else if (space != ColourSpace::rgb && shape_.components() >= 3 && !rules_.holds_bands) {
            warnings.emplace_back("the components are not RGB, but viewers take them for it");
        }
    }

    void fit_alpha() {
        const bool is_alpha_there = rules_.holds_bands ? carried.alpha != Alpha::none : shape_.components() % 2 == 0;
        if (is_alpha_there != (carried.alpha != Alpha::none)) {
            warnings.emplace_back(is_alpha_there ? "the last component is not alpha, but viewers take it for that"
                                                 : "alpha is stored as a plain component");
        } else if (carried.alpha == Alpha::straight && is(PictureForm::exr)) {
            warnings.emplace_back("the colours are not premultiplied by alpha, but OpenEXR's are taken to be");
        } else if (carried.alpha == Alpha::premultiplied && !is(PictureForm::exr) && !is(PictureForm::tiff)) {
            warnings.push_back(fmt::format("the colours are premultiplied by alpha, which {} cannot say", rules_.name));
        }
    }

    void fit_attachments() {
        std::vector<std::string> lost;
        const auto keep_if = [&](auto& piece, const char* name, auto&& has_place) {
            if (piece == std::decay_t<decltype(piece)>() || has_place()) return;
            lost.emplace_back(name);
            piece = {};
        };
        keep_if(carried.icc_profile, "the ICC profile", [&] {
            return is(PictureForm::png) ? png_takes_profile(shape_, carried.icc_profile) : rules_.holds_profile_and_xmp;
        });
        keep_if(carried.resolution, "the resolution", [&] {
            // PNG counts whole pixels in a metre.
            const double least = is(PictureForm::png) ? 0.5 : 1e-6;
            const auto fits = [least](double value) { return value >= least && value <= INT32_MAX; };
            return rules_.holds_resolution && fits(carried.resolution->x) && fits(carried.resolution->y);
        });
        keep_if(carried.xmp, "XMP", [&] { return rules_.holds_profile_and_xmp; });
        keep_if(carried.exif, "Exif", [&] { return is(PictureForm::png); });
        keep_if(carried.geotiff, "the GeoTIFF tags",
                [&] { return is(PictureForm::tiff) && is_sound_geotiff(carried.geotiff); });
        if (!lost.empty()) warnings.push_back(fmt::format("the {} file does not carry {}", rules_.name, listed(lost)));
    }

    const Shape& shape_;
    const FormRules& rules_;
};

}  // namespace

PictureForm picture_form(const std::filesystem::path& path) {
    const std::string extension = lower_case_extension(path);
    std::vector<std::string> known;
    for (const FormRules& rules : form_rules) {
        if (rules.extension == extension) return rules.form;
        known.emplace_back(rules.extension);
    }
    fail(ErrorKind::argument, "the extension '{}' is not one of {}", path.extension().string(), listed(known));
}

std::string lower_case_extension(const std::filesystem::path& path) {
    std::string extension = path.extension().string();
    for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return extension;
}

std::vector<std::string> check_writable(const Shape& shape, PictureForm form, const Metadata& metadata) {
    return Fitting(shape, form, metadata).warnings;
}

std::unique_ptr<PictureWriter> create_picture(const Shape& shape, PictureForm form, Sink& sink,
                                              const Metadata& metadata) {
    const Metadata carried = Fitting(shape, form, metadata).carried;
    if (form == PictureForm::png) return create_png(shape, sink, carried);
    if (form == PictureForm::tiff) return create_tiff(shape, sink, carried);
    if (form == PictureForm::exr) return create_exr(shape, sink, carried);
    return create_raster(shape, form, sink, carried);
}

std::optional<FrameFile> tiff_file(const FrameLayout& frame, const Metadata& metadata) {
    validate(frame);
    if (frame.is_subsampled() || frame.components > 4) return std::nullopt;
    const Shape shape{frame.extent, Format::integer(frame.bits, frame.is_signed, frame.components)};
    if (tiff_depth(shape.format) % 8 != 0) return std::nullopt;
    FrameLayout layout = frame.plain();
    layout.interleaved = true;
    return FrameFile{tiff_header(shape, Fitting(shape, PictureForm::tiff, metadata).carried), layout};
}

void write_picture(const HostView& picture, PictureForm form, Sink& sink, const Metadata& metadata) {
    const std::unique_ptr<PictureWriter> writer = create_picture(picture.shape(), form, sink, metadata);
    writer->write_rows(picture);
    writer->finish();
}

}  // namespace pelwave
