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

/// Samples of 12 bits that say nothing of themselves are X'Y'Z', as those of a distribution master are.
ColourRecipe way_to_cinema(const Metadata& metadata, const EncodeOptions& options, const LaidOutColours& picture,
                           std::vector<std::string>& warnings) {
    const Format& format = picture.format;
    const bool is_ycbcr = metadata.colour_space == ColourSpace::sycc;
    ColourLabel label{.space = is_ycbcr                 ? ColourSpace::sycc
                               : picture.components < 3 ? ColourSpace::grey
                                                        : ColourSpace::rgb,
                      .colour = metadata.colour ? metadata.colour : description_in(metadata.icc_profile)};
    if (!label.colour) label.icc_profile = metadata.icc_profile;
    ColourDescription stated = label.colour.value_or(ColourDescription());
    const bool has_no_primaries = stated.primaries == ColourPrimaries::unspecified;
    const bool has_no_curve = stated.transfer == TransferCurve::unspecified;
    const bool may_be_xyz = (has_no_curve || stated.transfer == TransferCurve::dci) && stated.full_range && !is_ycbcr &&
                            label.icc_profile.empty() && !format.is_float();
    if (may_be_xyz && (stated.primaries == ColourPrimaries::xyz ||
                       (has_no_primaries && format.bits() == 12 && picture.components == 3))) {
        label.colour = cinema_colour;
    } else if (label.icc_profile.empty() && !format.is_float() && has_no_primaries && (has_no_curve || may_be_xyz)) {
        fail(ErrorKind::argument,
             "the profile {} needs X'Y'Z' of 12 bits, and this picture of {} bits does not say what its colours are; "
             "the option input_colour does",
             options.profile, format.bits());
    } else if (label.icc_profile.empty() && !display_curve(stated)) {
        fail(ErrorKind::argument, "the profile {} needs X'Y'Z', and a picture of {} needs a grade first",
             options.profile, to_string(stated));
    }
    label.colour = is_ycbcr ? normalised(label.colour, true) : label.colour;
    if (picture.components > colour_count(label.space))
        warnings.emplace_back("a cinema frame has only the colours; alpha and any further components are dropped");
    const ComponentInfo samples{.extent = {}, .bits = format.bits(), .is_float = format.is_float()};
    const Channels channels{.sources = {}, .infos = std::vector(colour_count(label.space), samples), .label = label};
    return colour_recipe(channels, false, {cinema_colour, 12}, warnings);
}

std::optional<CinemaSource> take_for_cinema(WriteOptions& writing, const EncodeOptions& options,
                                            const LaidOutColours& picture, const std::string& tags,
                                            std::vector<std::string>& warnings) {
    Metadata& metadata = writing.metadata;
    CinemaSource source{way_to_cinema(metadata, options, picture, warnings), options.fit.value_or(Fit::none)};
    const bool is_converted = source.colours.passes_through_light() || metadata.colour_space == ColourSpace::sycc;
    if (source.fit == Fit::automatic && !is_converted) source.fit = Fit::none;
    metadata.colour_space = ColourSpace::rgb;
    metadata.alpha = Alpha::none;
    metadata.icc_profile.clear();
    // Rsiz says it too.
    metadata.colour = writing.container == Container::bare ? std::nullopt : std::optional(cinema_colour);

    std::string kept;
    std::istringstream words(tags);
    for (std::string tag; words >> tag;) {
        if (tag.starts_with("C420"))
            source.is_cosited = {tag == "C420mpeg2" || tag.starts_with("C420p"), tag == "C420paldv"};
        if (tag[0] == 'F' || tag[0] == 'I') kept += " " + tag;
    }
    if (!tags.empty()) writing.comment = kept.empty() ? "" : std::string(video_comment_start) + kept;
    if (source.fit != Fit::none) source.pixel_aspect = tagged_ratio(tags, 'A').value_or(1);
    const bool is_ready =
        !is_converted && picture.format.bits() == 12 && picture.components == 3 && !source.colours.matrix;
    return is_ready && source.fit == Fit::none ? std::nullopt : std::optional(source);
}

}  // namespace

std::optional<CinemaSource> settle_colours(WriteOptions& writing, const EncodeOptions& options,
                                           const LaidOutColours& picture, std::vector<std::string>& warnings) {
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
    if (space == ColourSpace::cmyk || space == ColourSpace::lab) return std::nullopt;
    if (profile_of(options).standard == Profile::Standard::dci && space != ColourSpace::other)
        return take_for_cinema(writing, options, picture, tags, warnings);

    const bool is_bare = writing.container == Container::bare;
    const bool is_ycbcr = space == ColourSpace::sycc;
    metadata.colour = normalised(metadata.colour, is_ycbcr);
    // JPH's boxes hold any description, and a comment that is the caller's own stays so.
    if (!has_tags && (writing.container == Container::jph || !writing.comment.empty())) return std::nullopt;
    // Nothing else in a raw codestream tells YCbCr of full size from RGB.
    const bool looks_like_rgb = is_bare && is_ycbcr && !picture.is_subsampled && !tagged.is_ycbcr;
    const std::string retagged =
        with_colour_tags(tags, looks_like_rgb ? metadata.colour.value_or(sycc_colour) : metadata.colour);
    if (retagged != tags) writing.comment = std::string(video_comment_start) + retagged;
    if (is_bare) metadata.colour.reset();
    return std::nullopt;
}

}  // namespace pelwave::detail
