#include "codec/decode/selected_metadata.hpp"

#include <algorithm>
#include <cmath>

#include <pelwave/georeferencing.hpp>

namespace pelwave::detail {

namespace {

void append_warnings(std::vector<std::string>& warnings, const std::vector<std::string>& more) {
    warnings.insert(warnings.end(), more.begin(), more.end());
}

void follow_bands(ResolvedSelection& resolved, const Selection& selection) {
    Metadata& metadata = resolved.metadata;
    if (const auto& srgb = resolved.recipe.finish) {
        if (!srgb->keeps_values) return append_warnings(resolved.warnings, drop_band_metadata(metadata));
        std::vector<int> bands = srgb->space == ColourSpace::grey ? std::vector{0, 0, 0, 1} : std::vector{0, 1, 2, 3};
        if (selection.components.empty()) bands.resize(resolved.outputs.size());
        append_warnings(resolved.warnings, select_bands(metadata, bands));
    }
    if (!selection.components.empty()) append_warnings(resolved.warnings, select_bands(metadata, selection.components));
}

/// The finest of the outputs gives the pixels. A reduced one covers the pixels from its own on, as in an overview.
void follow_pixels(ResolvedSelection& resolved, const Rect& picture) {
    const auto finest = std::ranges::max_element(resolved.outputs, {},
                                                 [](const ComponentInfo& output) { return output.extent.pixels(); });
    const Rect area = resolved.output_area(resolved.area, static_cast<std::size_t>(finest - resolved.outputs.begin()));
    if (area == picture) return;
    const double step_x = std::ldexp(static_cast<double>(finest->subsampling.width), resolved.reduce);
    const double step_y = std::ldexp(static_cast<double>(finest->subsampling.height), resolved.reduce);
    const PixelMap map{static_cast<double>(area.x0) * step_x - static_cast<double>(picture.x0),
                       static_cast<double>(area.y0) * step_y - static_cast<double>(picture.y0), step_x, step_y,
                       area.extent()};
    append_warnings(resolved.warnings, move_georeferencing(resolved.metadata, map));
    if (resolved.reduce > 0 && no_data_value(resolved.metadata))
        resolved.warnings.emplace_back("a reduction blends no-data pixels with their neighbours");
}

}  // namespace

void select_metadata(ResolvedSelection& resolved, const ImageSize& size, const Selection& selection) {
    if (auto& resolution = resolved.metadata.resolution)
        *resolution = {std::ldexp(resolution->x, -resolved.reduce), std::ldexp(resolution->y, -resolved.reduce)};
    if (resolved.metadata.geotiff.empty() && resolved.metadata.gml.empty()) return;
    follow_bands(resolved, selection);
    follow_pixels(resolved, size.area);
}

}  // namespace pelwave::detail
