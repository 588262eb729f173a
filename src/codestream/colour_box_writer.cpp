#include <cmath>

#include <fmt/core.h>

#include "codestream/box_types.hpp"
#include "codestream/colour_boxes.hpp"
#include "codestream/put_box.hpp"
#include "colour/icc_profile.hpp"

namespace pelwave::detail {

namespace {

template <typename Body>
void put_colour_box(ByteVector& out, int method, int approximation, Body&& body) {
    put_box(out, "colr", [&] {
        for (const int field : {method, 0, approximation}) put_number(out, field, 1);
        body();
    });
}

Enumerated enumerated_for(ColourSpace space) {
    switch (space) {
        case ColourSpace::rgb: return Enumerated::srgb;
        case ColourSpace::sycc: return Enumerated::sycc;
        case ColourSpace::cmyk: return Enumerated::cmyk;
        case ColourSpace::lab: return Enumerated::lab;
        default: return Enumerated::grey;
    }
}

}  // namespace

LabParameters icc_lab_parameters(const std::array<int, 3>& bits) {
    const auto zero = [](int depth) {
        return static_cast<std::uint32_t>(std::llround((std::ldexp(1, depth) - 1) * 128 / 255));
    };
    return {100, 0, 255, zero(bits[1]), 255, zero(bits[2]), illuminant_d50};
}

ColourBoxes::ColourBoxes(const ImageSize& size, Container container, ColourSpace space, const Metadata& metadata)
    : size_(size),
      metadata_(metadata),
      is_jph_(container == Container::jph),
      space_(space),
      enumerated_(enumerated_for(space)) {
    if (space == ColourSpace::cmyk || space == ColourSpace::lab) return;
    const bool is_ycbcr = space == ColourSpace::sycc;
    colour_ = normalised(metadata.colour, is_ycbcr);
    // A profile is of the RGB, and says nothing of the way there.
    if (is_ycbcr && !colour_ && !profile().empty()) colour_ = ColourDescription{.matrix = MatrixCoefficients::bt601};
    if (!colour_) return;
    has_code_points_ = is_jph_;
    is_ycbcr ? plan_ycbcr(*colour_) : plan_rgb(*colour_);
}

void ColourBoxes::plan_ycbcr(const ColourDescription& colour) {
    const bool is_of_srgb = looks_like_srgb({colour.primaries, colour.transfer});
    if (is_of_srgb && is_bt601(colour.matrix) && colour.full_range && profile().empty()) return;
    has_code_points_ = true;
    // Readers tell YCbCr by its subsampled chroma. At full size only a box that says sYCC keeps them from showing RGB.
    const bool is_subsampled = is_chroma_subsampled(size_.component_infos());
    if (is_subsampled && is_jph_) {
        enumerated_.reset();
    } else if (is_subsampled && !colour.full_range && is_of_srgb && colour.matrix == MatrixCoefficients::bt709) {
        enumerated_ = Enumerated::ypbpr_1125;
    } else if (is_subsampled && !colour.full_range && is_bt601(colour.matrix)) {
        enumerated_ = Enumerated::ycbcr3;
    } else {
        is_approximate_ = !is_jph_;
    }
}

void ColourBoxes::plan_rgb(const ColourDescription& colour) {
    if (looks_like_srgb(colour) || !profile().empty()) return;
    made_profile_ = icc_profile_for(colour, space_ == ColourSpace::grey);
    if (!made_profile_.empty()) return;
    is_unknown_ = !is_jph_;
    if (is_jph_) enumerated_.reset();
}

void ColourBoxes::put(ByteVector& out) const {
    // Readers of JP2 pass over a method that they do not know, and take the next box.
    if (has_code_points_ && colour_) {
        put_colour_box(out, colour_method::parameterised, 0, [&] {
            put_number(out, static_cast<int>(colour_->primaries), 2);
            put_number(out, static_cast<int>(colour_->transfer), 2);
            put_number(out, static_cast<int>(colour_->matrix), 2);
            out.push_back(colour_->full_range ? 0x80 : 0);
        });
    }
    if (!profile().empty() && space_ != ColourSpace::lab) {
        // They take any profile under the restricted method.
        const bool is_any = is_jph_ && !profile_facts(profile()).is_restricted;
        put_colour_box(out, is_any ? colour_method::any_icc : colour_method::restricted_icc, 0,
                       [&] { put_all(out, profile()); });
    } else if (enumerated_) {
        constexpr int reasonable = 3;
        put_colour_box(out, colour_method::enumerated, is_approximate_ ? reasonable : 0, [&] {
            put_number(out, static_cast<int>(*enumerated_), 4);
            if (space_ != ColourSpace::lab) return;
            const std::vector<ComponentSize>& of = size_.components;
            for (const auto field : icc_lab_parameters({of[0].bits, of[1].bits, of[2].bits})) put_number(out, field, 4);
        });
    }
}

std::vector<std::string> ColourBoxes::warnings() const {
    std::vector<std::string> warnings;
    const bool has_profile = !metadata_.icc_profile.empty();
    if (has_profile && space_ == ColourSpace::lab) {
        warnings.emplace_back("the ICC profile is dropped, since the file is marked as CIELab");
    } else if (has_profile) {
        const ProfileFacts facts = profile_facts(metadata_.icc_profile);
        const int colours = colour_count(facts.space);
        if (!facts.fault.empty()) {
            warnings.push_back(fmt::format("the ICC profile is kept, but it {}", facts.fault));
        } else if (colours > 0 && colours != colour_count(space_)) {
            warnings.emplace_back("the ICC profile is kept, but it is for other colours than the picture has");
        } else if (!is_jph_ && !facts.is_restricted) {
            warnings.emplace_back(
                "the ICC profile is kept, but strict JP2 allows only those of curves and a matrix; .jph allows any");
        }
    }
    if (space_ == ColourSpace::lab || (space_ == ColourSpace::cmyk && !has_profile)) {
        warnings.push_back(
            fmt::format("the file is marked as {}, which common readers know but strict JP2 and JPH do not",
                        space_ == ColourSpace::lab ? "CIELab" : "CMYK"));
    }
    if (colour_ && has_code_points_ && !is_jph_) {
        warnings.push_back(
            fmt::format("strict JP2 has no name for this YCbCr ({}), so it gets a colour box of JPH, which "
                        "readers pass over and validators refuse; .jph allows it",
                        to_string(*colour_)));
    }
    if (colour_ && is_unknown_) {
        warnings.push_back(
            fmt::format("JP2 has no name for these colours ({}), so they are marked as unknown and most "
                        "readers take them for sRGB; .jph names them",
                        to_string(*colour_)));
    }
    if (metadata_.colour && (space_ == ColourSpace::cmyk || space_ == ColourSpace::lab))
        warnings.emplace_back("the colour description is dropped, since it is not of CMYK or CIELab");
    return warnings;
}

}  // namespace pelwave::detail
