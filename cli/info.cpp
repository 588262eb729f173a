#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <pelwave/frame_file.hpp>

#include "clip.hpp"
#include "common.hpp"
#include "names.hpp"

namespace pelwave::cli {

namespace {

Json json_of(Extent extent) {
    return {{"width", extent.width}, {"height", extent.height}};
}

std::string text_of(Extent extent) {
    return fmt::format("{}x{}", extent.width, extent.height);
}

Json json_of(const std::vector<ComponentInfo>& infos) {
    Json components = Json::array();
    for (const ComponentInfo& component : infos) {
        Json& entry = components.emplace_back(json_of(component.extent));
        entry["bits"] = component.bits;
        entry["signed"] = component.is_signed;
        entry["subsampling"] = {{"x", component.subsampling.width}, {"y", component.subsampling.height}};
    }
    return components;
}

Json json_of(const FileInfo& file) {
    Json precincts = Json::array();
    for (const Extent& precinct : file.precincts) precincts.push_back(json_of(precinct));
    return {{"container", to_string(file.container)},
            {"bytes", file.bytes},
            {"width", file.extent.width},
            {"height", file.extent.height},
            {"origin", {{"x", file.origin.x}, {"y", file.origin.y}}},
            {"components", json_of(file.components)},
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

/// Collects a report as JSON, or prints it row by row.
struct Report {
    void add(const std::string& key, const Json& value, const std::string& text) {
        if (is_json) json[key] = value;
        if (!is_json && !text.empty()) print_row(key, text);
    }

    bool is_json;
    Json json = Json::object();
};

void describe_samples(const FrameLayout& layout, Report& report) {
    std::vector<ComponentInfo> components(layout.components);
    for (int c = 0; c < layout.components; ++c) {
        components[c] = {layout.extent_of(c), layout.bits, layout.is_signed, layout.spacing_of(c)};
    }
    report.add("picture", to_string(layout), to_string(layout));
    report.json.update(json_of(layout.extent));
    report.json["components"] = json_of(components);
}

void describe_video(const VideoTags& tags, Report& report) {
    const auto add_ratio = [&](const char* key, Ratio ratio) {
        if (!ratio.is_known()) return report.add(key, Json(), "");
        report.add(key, {{"numerator", ratio.numerator}, {"denominator", ratio.denominator}},
                   fmt::format("{}:{}", ratio.numerator, ratio.denominator));
    };
    report.add("chroma", tags.chroma, tags.chroma);
    add_ratio("rate", tags.rate);
    report.add("interlacing", to_string(tags.interlacing), std::string(to_string(tags.interlacing)));
    add_ratio("aspect", tags.pixel_aspect);
}

void describe_frame(const std::string& name, const Frame& frame, Report& report) {
    if (frame.layout) {
        describe_samples(*frame.layout, report);
        describe_video(frame.tags, report);
    } else if (is_jpeg2000(*frame.bytes)) {
        const FileInfo file = inspect(*frame.bytes);
        report.is_json ? report.json.update(json_of(file)) : print_text(file);
    } else if (const auto stored = find_stored_frame(*frame.bytes)) {
        describe_samples(stored->layout, report);
        const char* order = stored->layout.big_endian ? "big" : "little";
        if (stored->layout.bits > 8) report.add("byte_order", order, order);
    } else {
        const LoadedPicture picture = read_picture(*frame.bytes);
        for (const std::string& warning : picture.warnings) warn(name, warning);
        describe_samples(layout_of(picture.pixels.shape()), report);
    }
}

void describe_file(const std::string& name, Report& report) {
    Clip clip(name, {.pictures = true, .coded = true});
    std::vector<std::uint8_t> memory;
    const Frame first = clip.take([&](std::size_t bytes) {
        memory.resize(bytes);
        return std::span(memory);
    });
    describe_frame(name, first, report);
    if (!first.layout && !clip.has_several()) return;
    while (clip.advance()) clip.skip();
    report.add("frames", clip.index(), std::to_string(clip.index()));
}

}  // namespace

void info(const Settings& settings, const std::string& name) {
    Extensions extensions = picture_extensions;
    extensions.insert(extensions.end(), coded_extensions.begin(), coded_extensions.end());
    const Inputs inputs = list_inputs(name, extensions);
    const std::string& first = inputs.files.front().path;
    Report report{settings.json};
    if (inputs.kind != Inputs::Kind::single) {
        report.add("files", inputs.files.size(), std::to_string(inputs.files.size()));
        report.add("missing", inputs.missing(), inputs.missing() > 0 ? std::to_string(inputs.missing()) : "");
        report.add("last", inputs.files.back().path, printable(inputs.files.back().path));
        report.add("first", first, printable(first));
    }
    about(shown_name(first), [&] { describe_file(first, report); });
    if (settings.json) print_json(report.json);
}

}  // namespace pelwave::cli
