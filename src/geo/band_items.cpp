#include "geo/band_items.hpp"

#include <iterator>
#include <map>
#include <sstream>

#include "geo/xml.hpp"

namespace pelwave::detail {

namespace {

/// The item NODATA_VALUES lists a value for each band.
void select_no_data_values(pugi::xml_node list, std::span<const int> bands) {
    const pugi::xml_node item = list.find_child_by_attribute("Item", "name", "NODATA_VALUES");
    std::istringstream words(item.text().get());
    const std::vector<std::string> values{std::istream_iterator<std::string>(words), {}};
    std::string selected;
    for (const int band : bands) {
        if (band >= 0 && band < std::ssize(values)) selected += (selected.empty() ? "" : " ") + values[band];
    }
    selected.empty() ? list.remove_child(item) : item.text().set(selected.c_str());
}

void save_items(pugi::xml_document& document, std::string& gdal_metadata) {
    gdal_metadata = document.document_element().child("Item").empty() ? "" : saved_xml(document);
}

}  // namespace

std::vector<std::string> select_band_items(std::string& gdal_metadata, std::span<const int> bands) {
    if (gdal_metadata.empty()) return {};
    pugi::xml_document document;
    if (!load_xml(document, gdal_metadata)) {
        gdal_metadata.clear();
        return {"GDAL's metadata is damaged, so it cannot follow the bands, and is dropped"};
    }
    pugi::xml_node list = document.document_element();
    std::map<int, std::vector<pugi::xml_node>> items;
    for (const pugi::xml_node item : list.children("Item")) {
        if (const pugi::xml_attribute band = item.attribute("sample")) items[band.as_int()].push_back(item);
    }
    for (std::size_t band = 0; band < bands.size(); ++band) {
        for (const pugi::xml_node item : items[bands[band]]) list.append_copy(item).attribute("sample").set_value(band);
    }
    for (const auto& [band, old_items] : items) {
        for (const pugi::xml_node item : old_items) list.remove_child(item);
    }
    select_no_data_values(list, bands);
    save_items(document, gdal_metadata);
    return {};
}

bool drop_band_statistics(std::string& gdal_metadata) {
    constexpr std::string_view prefix = "STATISTICS_";
    pugi::xml_document document;
    if (gdal_metadata.find(prefix) == std::string::npos || !load_xml(document, gdal_metadata)) return false;
    pugi::xml_node list = document.document_element();
    bool had_any = false;
    for (const pugi::xml_node item : children_named(list, "Item")) {
        if (std::string_view(item.attribute("name").value()).starts_with(prefix)) had_any = list.remove_child(item);
    }
    save_items(document, gdal_metadata);
    return had_any;
}

}  // namespace pelwave::detail
