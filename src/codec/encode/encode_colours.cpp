#include "codec/encode/encode_colours.hpp"

#include "codec/encode/profiles.hpp"
#include "colour/colorimetry.hpp"
#include "colour/colour_tags.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

void override_colours(Metadata& metadata, const std::string& name, int components, std::optional<bool> full_range) {
    ColourSpace& space = metadata.colour_space;
    if (space == ColourSpace::cmyk) fail(ErrorKind::argument, "the picture is CMYK, so it cannot be {}", name);
    if (space == ColourSpace::other || space == ColourSpace::lab)
        space = components < 3 ? ColourSpace::grey : ColourSpace::rgb;
    metadata.colour = named_colour(name, space == ColourSpace::sycc, full_range);
    metadata.icc_profile.clear();
}

/// Samples that say nothing of themselves are X'Y'Z', as those of a distribution master are.
void take_for_cinema(Metadata& metadata, const EncodeOptions& options) {
    const ColourDescription stated =
        metadata.colour.value_or(description_in(metadata.icc_profile).value_or(ColourDescription()));
    const bool is_xyz = stated.primaries == ColourPrimaries::xyz;
    const bool fits = (is_xyz || (stated.primaries == ColourPrimaries::unspecified && metadata.icc_profile.empty())) &&
                      (stated.transfer == TransferCurve::dci || stated.transfer == TransferCurve::unspecified) &&
                      stated.full_range;
    if (!fits) {
        fail(ErrorKind::argument,
             "the profile {} needs X'Y'Z', and nothing is converted, but the picture has {}; if its samples are X'Y'Z' "
             "all the same, set input_colour to xyz",
             options.profile, stated == ColourDescription() ? "an ICC profile of other colours" : to_string(stated));
    }
    metadata.colour = cinema_colour;
    metadata.icc_profile.clear();
}

}  // namespace

void settle_colours(WriteOptions& writing, const EncodeOptions& options, const LaidOutColours& picture) {
    Metadata& metadata = writing.metadata;
    ColourSpace& space = metadata.colour_space;
    const bool has_tags = writing.comment.starts_with(video_comment_start);
    const std::string tags = has_tags ? writing.comment.substr(video_comment_start.size()) : "";
    const TaggedColour tagged = has_tags ? tagged_colour(tags) : TaggedColour();
    if (!metadata.colour) metadata.colour = tagged.colour;
    const bool has_matrix = metadata.colour && ycbcr_to_rgb(metadata.colour->matrix) && picture.components >= 3;
    if (space == ColourSpace::unknown && (picture.is_ycbcr || has_matrix)) space = ColourSpace::sycc;
    if (!options.input_colour.empty()) {
        override_colours(metadata, options.input_colour, picture.components,
                         metadata.colour ? metadata.colour->full_range : tagged.full_range);
    }
    if (space == ColourSpace::cmyk || space == ColourSpace::lab) return;

    const bool is_bare = writing.container == Container::bare;
    const bool is_ycbcr = space == ColourSpace::sycc;
    if (profile_of(options).standard == Profile::Standard::dci && !is_ycbcr) {
        take_for_cinema(metadata, options);
        // Rsiz says it.
        if (is_bare) metadata.colour.reset();
        if (!has_tags) return;
    }
    metadata.colour = normalised(metadata.colour, is_ycbcr);
    // JPH's boxes hold any description, and a comment that is the caller's own stays so.
    if (!has_tags && (writing.container == Container::jph || !writing.comment.empty())) return;
    // Nothing else in a raw codestream tells YCbCr of full size from RGB.
    const bool looks_like_rgb = is_bare && is_ycbcr && !picture.is_subsampled && !tagged.is_ycbcr;
    const std::string retagged =
        with_colour_tags(tags, looks_like_rgb ? metadata.colour.value_or(sycc_colour) : metadata.colour);
    if (retagged != tags) writing.comment = std::string(video_comment_start) + retagged;
    if (is_bare) metadata.colour.reset();
}

}  // namespace pelwave::detail
