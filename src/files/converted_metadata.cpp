#include "files/converted_metadata.hpp"

#include <pelwave/georeferencing.hpp>

#include "files/frame_result.hpp"
#include "io/formats.hpp"

namespace pelwave::detail::files {

Metadata converted_metadata(Metadata metadata, const Shape& from, const Shape& to, const ConvertOptions& options,
                            std::vector<std::string>& warnings) {
    const Box part = options.crop.value_or(Box::at({}, from.extent));
    const Extent cropped{part.width, part.height};
    const auto drop = [&](auto& piece, const char* message) {
        if (!piece.empty()) warnings.emplace_back(message);
        piece.clear();
    };
    if (to.components() != from.components()) {
        if (ends_in_alpha(from) && !ends_in_alpha(to)) warnings.emplace_back("alpha is dropped");
        if ((from.components() < 3) != (to.components() < 3))
            drop(metadata.icc_profile, "the ICC profile is dropped, since the colours change");
        metadata.colour_space = to.components() < 3 ? ColourSpace::grey : ColourSpace::rgb;
        if (!ends_in_alpha(to) || metadata.alpha == Alpha::none)
            metadata.alpha = ends_in_alpha(to) ? Alpha::straight : Alpha::none;
    }
    if (!has_same_samples(from, to)) append(warnings, drop_band_metadata(metadata));
    if (to.extent != from.extent || cropped != from.extent) {
        drop(metadata.exif, "Exif is dropped, since it describes the whole picture at its own size");
        append(warnings, move_georeferencing(metadata, pixel_map(part, to.extent)));
    }
    if (to.extent != cropped && options.filter != Filter::nearest && no_data_value(metadata))
        warnings.emplace_back("resizing blends no-data pixels with their neighbours; filter=nearest does not");
    // The picture keeps its size on paper.
    if (auto& resolution = metadata.resolution) {
        resolution->x *= static_cast<double>(to.extent.width) / static_cast<double>(cropped.width);
        resolution->y *= static_cast<double>(to.extent.height) / static_cast<double>(cropped.height);
    }
    return metadata;
}

Turn take_upright_turn(Turn orientation, Metadata& metadata, std::vector<std::string>& warnings) {
    if (!metadata.geotiff.empty() || !metadata.gml.empty()) return Turn::none;
    std::erase(warnings, unapplied_orientation(static_cast<int>(orientation)));
    if (metadata.resolution && orientation >= Turn::transpose)
        std::swap(metadata.resolution->x, metadata.resolution->y);
    return orientation;
}

}  // namespace pelwave::detail::files
