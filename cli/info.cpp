#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "common.hpp"

namespace pelwave::cli {

namespace {

Json json_of(Extent extent) {
    return {{"width", extent.width}, {"height", extent.height}};
}

std::string text_of(Extent extent) {
    return fmt::format("{}x{}", extent.width, extent.height);
}

Json json_of(const FileInfo& file) {
    Json components = Json::array();
    for (const ComponentInfo& component : file.components) {
        Json& entry = components.emplace_back(json_of(component.extent));
        entry["bits"] = component.bits;
        entry["signed"] = component.is_signed;
        entry["subsampling"] = {{"x", component.subsampling.width}, {"y", component.subsampling.height}};
    }
    Json precincts = Json::array();
    for (const Extent& precinct : file.precincts) precincts.push_back(json_of(precinct));
    return {{"container", to_string(file.container)},
            {"bytes", file.bytes},
            {"width", file.extent.width},
            {"height", file.extent.height},
            {"origin", {{"x", file.origin.x}, {"y", file.origin.y}}},
            {"components", components},
            {"colour_space", file.colour_space.empty() ? Json() : Json(file.colour_space)},
            {"coder", to_string(file.coder)},
            {"wavelet", file.reversible ? "5/3" : "9/7"},
            {"colour_transform", file.colour_transform},
            {"levels", file.levels},
            {"layers", file.layers},
            {"order", to_string(file.order)},
            {"tiles", file.tiles},
            {"tile", json_of(file.tile)},
            {"block", json_of(file.block)},
            {"precincts", precincts},
            {"comments", file.comments},
            {"warnings", file.warnings}};
}

void print_row(std::string_view name, const std::string& value) {
    fmt::print("{:<13}{}\n", name, value);
}

void print_components(const std::vector<ComponentInfo>& components) {
    const auto describe = [](const ComponentInfo& component) {
        return fmt::format("{}, {}-bit {}", text_of(component.extent), component.bits,
                           component.is_signed ? "signed" : "unsigned");
    };
    for (std::size_t first = 0, end = 0; first < components.size(); first = end) {
        while (end < components.size() && describe(components[end]) == describe(components[first])) ++end;
        print_row(first == 0 ? "components" : "", fmt::format("{} of {}", end - first, describe(components[first])));
    }
}

void print_text(const FileInfo& file) {
    print_row("container", fmt::format("{}, {} bytes", to_string(file.container), file.bytes));
    print_row("size", fmt::format("{} at ({}, {})", text_of(file.extent), file.origin.x, file.origin.y));
    print_components(file.components);
    if (!file.colour_space.empty()) print_row("colour", file.colour_space);
    print_row("coder", fmt::format("{}, blocks of {}", to_string(file.coder), text_of(file.block)));
    const char* colour = file.reversible ? ", RCT" : ", ICT";
    print_row("wavelet", fmt::format("{}, {} levels{}", file.reversible ? "5/3" : "9/7", file.levels,
                                     file.colour_transform ? colour : ""));
    print_row("tiles", fmt::format("{} of {}", file.tiles, text_of(file.tile)));
    print_row("layers", std::to_string(file.layers));
    print_row("order", std::string(to_string(file.order)));
    std::vector<std::string> precincts;
    for (const Extent& precinct : file.precincts) precincts.push_back(text_of(precinct));
    while (precincts.size() > 1 && precincts.back() == precincts[precincts.size() - 2]) precincts.pop_back();
    print_row("precincts", fmt::format("{}", fmt::join(precincts, ",")));
    for (const std::string& comment : file.comments) print_row("comment", printable(comment));
    for (const std::string& warning : file.warnings) print_row("warning", warning);
}

void describe_picture(const Settings& settings, const std::string& file) {
    const Shape shape = load_picture(file).shape();
    if (!settings.json) return print_row("picture", to_string(shape));
    Json component = json_of(shape.extent);
    component["bits"] = shape.format.bits();
    component["signed"] = shape.format.is_signed();
    Json report = json_of(shape.extent);
    report["components"] = std::vector(shape.components(), component);
    print_json(report);
}

}  // namespace

void info(const Settings& settings, const std::string& file) {
    const auto source = about(file, [&] { return std::make_unique<FileSource>(file); });
    if (!is_jpeg2000(*source)) return describe_picture(settings, file);
    const FileInfo description = about(file, [&] { return inspect(*source); });
    settings.json ? print_json(json_of(description)) : print_text(description);
}

}  // namespace pelwave::cli
