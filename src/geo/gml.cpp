#include "geo/gml.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "geo/xml.hpp"

namespace pelwave::detail {

namespace {

std::optional<MapVector> vector_in(pugi::xml_node element) {
    const std::vector<double> numbers = numbers_in(element.text().get());
    return numbers.size() < 2 ? std::nullopt : std::optional(MapVector{numbers[0], numbers[1]});
}

/// A height stays as it is.
void set_vector(pugi::xml_node element, MapVector value) {
    const char separator = local_name(element) == "coordinates" ? ',' : ' ';
    const std::vector<double> old = numbers_in(element.text().get());
    std::string text = fmt::format("{}{}{}", value.x, separator, value.y);
    if (old.size() > 2) text += fmt::format("{}{}", separator, old[2]);
    element.text().set(text.c_str());
}

/// The CRS that an element or the nearest of its ancestors names.
std::string crs_name_at(pugi::xml_node element) {
    for (; !element.empty(); element = element.parent()) {
        if (const pugi::xml_attribute name = element.attribute("srsName")) return name.value();
    }
    return {};
}

/// Those that bound the element and its ancestors, from the inside out.
std::vector<pugi::xml_node> envelopes_around(pugi::xml_node element) {
    std::vector<pugi::xml_node> envelopes;
    for (; !element.empty(); element = element.parent()) {
        for (const pugi::xml_node bounds : children_named(element, "boundedBy")) {
            if (const pugi::xml_node envelope = descendant_named(bounds, "Envelope")) envelopes.push_back(envelope);
        }
    }
    return envelopes;
}

}  // namespace

Gml::Gml(std::string_view text) {
    if (!load_xml(document_, text)) return;
    element_ = descendant_named(document_, "RectifiedGrid");
    const pugi::xml_node origin = descendant_named(element_, "origin");
    origin_ = descendant_named(origin, "pos");
    if (origin_.empty()) origin_ = descendant_named(origin, "coordinates");
    offsets_ = children_named(element_, "offsetVector");
    if (offsets_.size() < 2) return;
    // With this comment, GDAL gives the step from row to row first.
    if (text.find("GDAL_JP2K_ALT_OFFSETVECTOR_ORDER") != std::string_view::npos) std::swap(offsets_[0], offsets_[1]);
    read_grid();
}

void Gml::read_grid() {
    const auto centre = vector_in(origin_);
    const auto across = vector_in(offsets_[0]);
    const auto down = vector_in(offsets_[1]);
    if (!centre || !across || !down) return;
    // The origin is the first pixel's, though Sentinel-2 counts its grid from 1.
    StatedGrid grid{Geotransform::from_centre(*centre, *across, *down)};
    if (!std::isnormal(grid.transform.determinant())) return;
    const auto low = vector_in(descendant_named(element_, "low"));
    const auto high = vector_in(descendant_named(element_, "high"));
    if (low && high) grid.size = {high->x - low->x + 1, high->y - low->y + 1};

    std::vector<pugi::xml_node> namers = envelopes_around(element_);
    namers.insert(namers.begin(), {offsets_[0], origin_});
    for (const pugi::xml_node namer : namers) {
        if (grid.crs_name.empty()) grid.crs_name = crs_name_at(namer);
    }
    grid.first_axis_name = descendant_named(element_, "axisName").text().get();
    grid_ = std::move(grid);
}

std::string Gml::further_content() const {
    constexpr std::array<std::string_view, 8> routine{"lowerCorner",   "upperCorner",  "Null",       "fileName",
                                                      "fileStructure", "sequenceRule", "startPoint", "QuantityExtent"};
    const pugi::xml_node found = document_.find_node([&](pugi::xml_node node) {
        if (node.type() != pugi::node_element) return false;
        const std::string text = node.text().get();
        const bool has_text = text.find_first_not_of(" \t\r\n") != std::string::npos && text != "inapplicable";
        const bool has_link = std::ranges::any_of(node.attributes(), [](pugi::xml_attribute attribute) {
            return std::string_view(attribute.name()).ends_with(":href");
        });
        if ((!has_text && !has_link) || std::ranges::count(routine, local_name(node)) > 0) return false;
        while (!node.empty() && node != element_) node = node.parent();
        return node.empty();
    });
    if (!found.empty()) return std::string(local_name(found));
    return grid_ && grid_->crs_name.find_first_of(",&") != std::string::npos ? "vertical CRS" : "";
}

void Gml::move(const PixelMap& map) {
    if (!grid_) return;
    const Geotransform moved = grid_->transform.moved(map);
    set_vector(origin_, moved.at(0.5, 0.5));
    set_vector(offsets_[0], moved.across);
    set_vector(offsets_[1], moved.down);
    if (map.extent.pixels() > 0) {
        move_limits(map.extent);
        move_envelopes(moved, map.extent);
    }
    read_grid();
}

void Gml::move_limits(Extent extent) {
    const pugi::xml_node high_element = descendant_named(element_, "high");
    const auto low = vector_in(descendant_named(element_, "low"));
    const auto old_high = vector_in(high_element);
    if (!low || !old_high) return;
    const MapVector high =
        *low + MapVector{static_cast<double>(extent.width) - 1, static_cast<double>(extent.height) - 1};
    set_vector(high_element, high);
    // The coverage function starts at one of the grid's corners.
    const pugi::xml_node start_element = descendant_named(coverage(), "startPoint");
    if (const auto start = vector_in(start_element))
        set_vector(start_element, {start->x > low->x ? high.x : start->x, start->y > low->y ? high.y : start->y});
}

void Gml::move_envelopes(const Geotransform& transform, Extent extent) {
    const auto width = static_cast<double>(extent.width);
    const auto height = static_cast<double>(extent.height);
    MapVector lower = transform.corner;
    MapVector upper = lower;
    for (const MapVector corner : {transform.at(width, 0), transform.at(0, height), transform.at(width, height)}) {
        lower = {std::min(lower.x, corner.x), std::min(lower.y, corner.y)};
        upper = {std::max(upper.x, corner.x), std::max(upper.y, corner.y)};
    }
    for (const pugi::xml_node envelope : envelopes_around(element_)) {
        // One in another CRS still holds the picture, only less tightly.
        if (const std::string crs = crs_name_at(envelope); !crs.empty() && grid_ && crs != grid_->crs_name) continue;
        set_vector(descendant_named(envelope, "lowerCorner"), lower);
        set_vector(descendant_named(envelope, "upperCorner"), upper);
    }
}

bool Gml::select_fields(std::span<const int> bands) {
    pugi::xml_node record = descendant_named(descendant_named(coverage(), "rangeType"), "DataRecord");
    const std::vector<pugi::xml_node> fields = children_named(record, "field");
    if (std::ranges::all_of(bands, [&](int band) { return band >= 0 && band < std::ssize(fields); })) {
        for (const int band : bands) record.append_copy(fields[band]);
    }
    for (const pugi::xml_node field : fields) record.remove_child(field);
    return !fields.empty();
}

std::string Gml::text() {
    return saved_xml(document_);
}

}  // namespace pelwave::detail
