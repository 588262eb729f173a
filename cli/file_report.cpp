#include "file_report.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace pelwave::cli {

namespace {

std::string text_of(Extent extent) {
    return fmt::format("{}x{}", extent.width, extent.height);
}

std::vector<std::string> style_names(std::uint8_t style) {
    constexpr std::array all{"bypass", "reset", "terminate", "causal", "predictable", "segmentation"};
    std::vector<std::string> names;
    for (std::size_t bit = 0; bit < all.size(); ++bit) {
        if ((style >> bit & 1) != 0) names.emplace_back(all.at(bit));
    }
    return names;
}

std::vector<std::string> marker_names(const FileInfo& file) {
    std::vector<std::string> names;
    for (const auto& [is_there, name] :
         {std::pair(file.sop, "SOP"), {file.eph, "EPH"}, {file.tlm, "TLM"}, {file.plt, "PLT"}}) {
        if (is_there) names.emplace_back(name);
    }
    return names;
}

const char* alpha_name(Alpha alpha) {
    return std::array{"none", "straight", "premultiplied"}.at(static_cast<std::size_t>(alpha));
}

/// By the code points of H.273.
Json json_of_colour(const ColourDescription& colour) {
    return {{"primaries", static_cast<int>(colour.primaries)},
            {"transfer", static_cast<int>(colour.transfer)},
            {"matrix", static_cast<int>(colour.matrix)},
            {"full_range", colour.full_range}};
}

Json json_of_boxes(const std::vector<BoxInfo>& boxes) {
    Json all = Json::array();
    for (const BoxInfo& box : boxes) {
        Json& entry = all.emplace_back(
            Json{{"type", box.type}, {"offset", box.offset}, {"bytes", box.bytes}, {"depth", box.depth}});
        if (!box.text.empty()) entry[box.type == "uuid" ? "uuid" : "text"] = box.text;
    }
    return all;
}

void print_components(std::string_view name, const std::vector<ComponentInfo>& components) {
    const auto describe = [](const ComponentInfo& component) {
        const char* integer = component.is_signed ? "signed" : "unsigned";
        return fmt::format("{}, {}-bit {}", text_of(component.extent), component.bits,
                           component.is_float ? "float" : integer);
    };
    for (std::size_t first = 0, end = 0; first < components.size(); first = end) {
        while (end < components.size() && describe(components[end]) == describe(components[first])) ++end;
        print_row(first == 0 ? name : "", fmt::format("{} of {}", end - first, describe(components[first])));
    }
}

void print_boxes(const FileInfo& file) {
    if (file.palette_entries > 0) print_row("palette", fmt::format("{} entries", file.palette_entries));
    if (file.channels != file.components) print_components("channels", file.channels);
    if (!file.colour_space.empty()) print_row("colour", file.colour_space);
    if (file.metadata.alpha != Alpha::none) print_row("alpha", alpha_name(file.metadata.alpha));
    if (const auto& resolution = file.metadata.resolution) {
        print_row("resolution",
                  fmt::format("{:.6g}x{:.6g} dpi", resolution->x * metres_per_inch, resolution->y * metres_per_inch));
    }
    const Metadata& all = file.metadata;
    const Metadata others{.xmp = all.xmp, .exif = all.exif, .geotiff = all.geotiff, .gml = all.gml, .dpx = all.dpx};
    if (others != Metadata()) print_row("metadata", to_string(others));
    std::vector<std::string> types;
    for (const BoxInfo& box : file.boxes) {
        if (box.depth == 0) types.push_back(box.type.substr(0, box.type.find(' ')));
    }
    if (!types.empty()) print_row("boxes", fmt::format("{}", fmt::join(types, " ")));
}

}  // namespace

Json json_of(Extent extent) {
    return {{"width", extent.width}, {"height", extent.height}};
}

Json json_of(const std::vector<ComponentInfo>& infos) {
    Json components = Json::array();
    for (const ComponentInfo& component : infos) {
        Json& entry = components.emplace_back(json_of(component.extent));
        entry["bits"] = component.bits;
        entry["signed"] = component.is_signed;
        entry["float"] = component.is_float;
        entry["subsampling"] = {{"x", component.subsampling.width}, {"y", component.subsampling.height}};
    }
    return components;
}

Json json_of(const Metadata& metadata) {
    const auto& resolution = metadata.resolution;
    return {{"alpha", alpha_name(metadata.alpha)},
            {"icc_profile_bytes", metadata.icc_profile.size()},
            {"pixels_per_metre", resolution ? Json{{"x", resolution->x}, {"y", resolution->y}} : Json()},
            {"xmp", metadata.xmp.empty() ? Json() : Json(metadata.xmp)},
            {"exif_bytes", metadata.exif.size()},
            {"geotiff_bytes", metadata.geotiff.size()},
            {"gml_bytes", metadata.gml.size()},
            {"dpx_bytes", metadata.dpx.size()},
            {"colour", metadata.colour ? json_of_colour(*metadata.colour) : Json()},
            {"unread", metadata.unread}};
}

Json json_of(const FileInfo& file) {
    Json precincts = Json::array();
    for (const Extent& precinct : file.precincts) precincts.push_back(json_of(precinct));
    Json json{{"container", to_string(file.container)},
              {"bytes", file.bytes},
              {"truncated", file.is_truncated},
              {"width", file.extent.width},
              {"height", file.extent.height},
              {"origin", {{"x", file.origin.x}, {"y", file.origin.y}}},
              {"components", json_of(file.components)},
              {"channels", json_of(file.channels)},
              {"palette_entries", file.palette_entries},
              {"colour_space", file.colour_space.empty() ? Json() : Json(file.colour_space)},
              {"metadata", json_of(file.metadata)},
              {"rsiz", file.capabilities},
              {"coder", to_string(file.coder)},
              {"wavelet", file.reversible ? "5/3" : "9/7"},
              {"colour_transform", file.colour_transform},
              {"levels", file.levels},
              {"layers", file.layers},
              {"order", to_string(file.order)},
              {"tiles", file.tiles},
              {"tile_parts", file.tile_parts},
              {"tile", json_of(file.tile)},
              {"block", json_of(file.block)},
              {"block_style", style_names(file.block_style)},
              {"precincts", precincts},
              {"markers", marker_names(file)},
              {"brand", file.brand.empty() ? Json() : Json(file.brand)},
              {"boxes", json_of_boxes(file.boxes)},
              {"comments", file.comments},
              {"warnings", file.warnings}};
    if (file.file_format.empty()) return json;
    json["file_format"] = file.file_format;
    for (const Extent& level : file.pyramid) json["pyramid"].push_back(json_of(level));
    return json;
}

void print_row(std::string_view name, const std::string& value) {
    fmt::print("{:<13}{}\n", name, printable(value));
}

void print_text(const FileInfo& file) {
    print_row("container",
              fmt::format("{}, {} bytes{}", file.file_format.empty() ? to_string(file.container) : file.file_format,
                          file.bytes, file.is_truncated ? ", truncated" : ""));
    print_row("size", fmt::format("{} at ({}, {})", text_of(file.extent), file.origin.x, file.origin.y));
    std::vector<std::string> levels(file.pyramid.size());
    std::ranges::transform(file.pyramid, levels.begin(), text_of);
    if (levels.size() > 1) print_row("pyramid", fmt::format("{}", fmt::join(levels, " ")));
    print_components("components", file.components);
    print_boxes(file);
    print_row("coder", fmt::format("{}, blocks of {}", to_string(file.coder), text_of(file.block)));
    if (const auto names = style_names(file.block_style); !names.empty())
        print_row("block style", fmt::format("{}", fmt::join(names, " ")));
    const char* colour = file.reversible ? ", RCT" : ", ICT";
    print_row("wavelet", fmt::format("{}, {} levels{}", file.reversible ? "5/3" : "9/7", file.levels,
                                     file.colour_transform ? colour : ""));
    print_row("tiles", fmt::format("{} of {}, in {} parts", file.tiles, text_of(file.tile), file.tile_parts));
    print_row("layers", std::to_string(file.layers));
    print_row("order", std::string(to_string(file.order)));
    std::vector<std::string> precincts;
    precincts.reserve(file.precincts.size());
    for (const Extent& precinct : file.precincts) precincts.push_back(text_of(precinct));
    while (precincts.size() > 1 && precincts.back() == precincts[precincts.size() - 2]) precincts.pop_back();
    print_row("precincts", fmt::format("{}", fmt::join(precincts, ",")));
    if (const auto names = marker_names(file); !names.empty())
        print_row("markers", fmt::format("{}", fmt::join(names, " ")));
    for (const std::string& comment : file.comments) print_row("comment", comment);
    for (const std::string& warning : file.warnings) print_row("warning", warning);
}

}  // namespace pelwave::cli
