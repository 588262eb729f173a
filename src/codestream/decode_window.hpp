#pragma once

#include "codestream/parameters.hpp"
#include "support/band_support.hpp"

namespace pelwave::detail {

/// The part of a codestream that is to be decoded: resolutions, layers, and an area of each component.
struct DecodeWindow {
    int reduce = 0;
    int layers = 65535;
    /// By component, on its grid after the reduction. With none at all, everything is wanted.
    std::vector<Rect> windows{};

    [[nodiscard]] bool is_whole_picture(const ImageSize& size) const {
        for (std::size_t c = 0; c < windows.size(); ++c) {
            if (windows[c] != size.component_area(size.area, c)) return false;
        }
        return reduce == 0;
    }

    [[nodiscard]] Rect area_in(const ImageSize& size, std::size_t tile, std::size_t component) const {
        return size.component_area(size.tile_area(tile), component).band(reduce);
    }

    [[nodiscard]] Rect window_in(const ImageSize& size, std::size_t tile, std::size_t component) const {
        const Rect area = area_in(size, tile, component);
        const Rect window = windows.empty() ? area : area.intersect(windows[component]);
        return window.empty() ? Rect{} : window;
    }

    /// By band, for the resolutions that are kept.
    [[nodiscard]] std::vector<Rect> supports_in(const Parameters& parameters, std::size_t tile,
                                                std::size_t component) const {
        const ComponentCoding& coding = parameters.tile(tile).components[component].coding;
        const Rect window = window_in(parameters.size, tile, component);
        if (window.empty()) return {};
        return band_supports(window, area_in(parameters.size, tile, component), coding.levels - reduce,
                             coding.reversible);
    }

    /// The indices of the tiles that hold a wanted sample, and of those between them.
    [[nodiscard]] std::vector<std::size_t> tiles(const ImageSize& size) const {
        Rect on_grid = windows.empty() || is_whole_picture(size) ? size.area : Rect{};
        for (std::size_t c = 0; c < windows.size(); ++c) {
            const std::int64_t across = std::int64_t{size.components[c].dx} << reduce;
            const std::int64_t down = std::int64_t{size.components[c].dy} << reduce;
            const Rect& own = windows[c];
            if (own.empty()) continue;
            on_grid =
                on_grid.join({own.x0 * across, own.y0 * down, (own.x1 - 1) * across + 1, (own.y1 - 1) * down + 1});
        }
        const Rect cells = size.tiles_at(on_grid);
        std::vector<std::size_t> indices;
        for (std::int64_t row = cells.y0; row < cells.y1; ++row) {
            for (std::int64_t column = cells.x0; column < cells.x1; ++column) {
                indices.push_back(static_cast<std::size_t>(row * size.tile_columns() + column));
            }
        }
        return indices;
    }

    bool operator==(const DecodeWindow&) const = default;
};

}  // namespace pelwave::detail
