#pragma once

#include <pugixml.hpp>

#include "geo/axis_order.hpp"

namespace pelwave::detail {

/// The root instance of GMLJP2 1.0 (OGC 05-047) or 2.0 (OGC 08-085). Its first RectifiedGrid places the picture.
class Gml {
public:
    explicit Gml(std::string_view text);

    /// Nothing if the text is damaged or has no such grid.
    [[nodiscard]] const std::optional<StatedGrid>& grid() const { return grid_; }

    /// The name of an element that says more than the grid and its CRS, if there is one.
    [[nodiscard]] std::string further_content() const;

    /// Does nothing without a grid.
    void move(const PixelMap& map);

    /// Picks among the fields of the range type, which describe the bands. Returns whether it had any.
    bool select_fields(std::span<const int> bands);

    [[nodiscard]] std::string text();

private:
    void read_grid();
    void move_limits(Extent extent);
    void move_envelopes(const Geotransform& transform, Extent extent);
    [[nodiscard]] pugi::xml_node coverage() const { return element_.parent().parent(); }

    pugi::xml_document document_;
    pugi::xml_node element_;
    pugi::xml_node origin_;
    std::vector<pugi::xml_node> offsets_;
    std::optional<StatedGrid> grid_;
};

}  // namespace pelwave::detail
