#include "codec/decode/selected_metadata.hpp"

#include <cmath>

namespace pelwave::detail {

void select_metadata(Metadata& metadata, const Selection& selection, const Rect& picture, const Rect& area,
                     std::vector<std::string>& warnings) {
    const int reduce = selection.reduce;
    if (auto& resolution = metadata.resolution)
        *resolution = {std::ldexp(resolution->x, -reduce), std::ldexp(resolution->y, -reduce)};
    if (!metadata.geotiff.empty() && area != picture) {
        metadata.geotiff.clear();
        warnings.emplace_back("the GeoTIFF tags are true only for the whole picture at full size, and are dropped");
    }
}

}  // namespace pelwave::detail
