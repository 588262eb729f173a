#include "codec/decode/selected_metadata.hpp"

#include <algorithm>
#include <cmath>

#include <pelwave/georeferencing.hpp>

namespace pelwave::detail {

namespace {

void append_warnings(std::vector<std::string>& warnings, const std::vector<std::string>& more) {
    warnings.insert(warnings.end(), more.begin(), more.end());
}

/// Whether the channels are 8-bit sRGB or its grey already, so that finishing them as sRGB changes no value.
bool is_finished_already(const FileStructure& file, const ImageSize& size) {
    const Channels channels = channels_of(file, size);
    const Metadata& stored = file.metadata;
    const auto is_byte = [&](const ComponentInfo& channel) { return channel == ComponentInfo{size.area.extent(), 8}; };
    return (stored.colour_space == ColourSpace::rgb || stored.colour_space == ColourSpace::grey) &&
           stored.icc_profile.empty() && !stored.colour && channels.alpha != Alpha::premultiplied &&
           std::ranges::all_of(channels.infos, is_byte);
}

void follow_bands(ResolvedSelection& resolved, const FileStructure& file, const ImageSize& size,
                  const Selection& selection) {
    Metadata& metadata = resolved.metadata;
    if (selection.colours == Colours::srgb) {
        if (!is_finished_already(file, size)) return append_warnings(resolved.warnings, drop_band_metadata(metadata));
        std::vector<int> bands =
            file.metadata.colour_space == ColourSpace::grey ? std::vector{0, 0, 0, 1} : std::vector{0, 1, 2, 3};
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

void select_metadata(ResolvedSelection& resolved, const FileStructure& file, const ImageSize& size,
                     const Selection& selection) {
    if (auto& resolution = resolved.metadata.resolution)
        *resolution = {std::ldexp(resolution->x, -resolved.reduce), std::ldexp(resolution->y, -resolved.reduce)};
    if (resolved.metadata.geotiff.empty() && resolved.metadata.gml.empty()) return;
    follow_bands(resolved, file, size, selection);
    follow_pixels(resolved, size.area);
}

void select_metadata(Metadata& metadata, const Selection& selection, const Rect& picture, const Rect& area,
                     std::vector<std::string>& warnings) {
    const int reduce = selection.reduce;
    if (auto& resolution = metadata.resolution)
        *resolution = {std::ldexp(resolution->x, -reduce), std::ldexp(resolution->y, -reduce)};
    if (area == picture) return;
    const double step = std::ldexp(1, reduce);
    append_warnings(
        warnings, move_georeferencing(metadata, {static_cast<double>(area.x0) * step - static_cast<double>(picture.x0),
                                                 static_cast<double>(area.y0) * step - static_cast<double>(picture.y0),
                                                 step, step, area.extent()}));
}

}  // namespace pelwave::detail
