#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <pelwave/frame_file.hpp>

#include "file_report.hpp"

namespace pelwave::cli {

namespace {

InputFormats described_formats(const ParseLimits& limits) {
    return {.pictures = true, .jpeg2000 = true, .dicom = true, .reading = {true, limits}};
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

void describe_samples(const Shape& shape, Report& report) {
    const Format& format = shape.format;
    report.add("picture", to_string(shape), to_string(shape));
    report.json.update(json_of(shape.extent));
    report.json["components"] = json_of(std::vector<ComponentInfo>(
        shape.components(), {shape.extent, format.bits(), format.is_signed(), {1, 1}, format.is_float()}));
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

void describe_coded(const FileInfo& file, Report& report) {
    report.is_json ? report.json.update(json_of(file)) : print_text(file);
}

void describe_dicom(const std::string& name, const DicomFile& file, Report& report) {
    const DicomHeader& header = file.header();
    for (const std::string& warning : header.warnings) warn(name, warning);
    const char* const coding = std::array{"no pixels", "uncompressed", "JPEG 2000", "HTJ2K", "another compression"}.at(
        static_cast<std::size_t>(header.coding));
    report.add("dicom",
               {{"transfer_syntax", header.transfer_syntax},
                {"coding", coding},
                {"sop_class", header.sop_class},
                {"modality", header.modality},
                {"series", header.series},
                {"photometric", header.photometric},
                {"rows", header.extent.height},
                {"columns", header.extent.width},
                {"frames", header.frames},
                {"bits_allocated", header.bits_allocated},
                {"bits_stored", header.bits_stored},
                {"signed", header.is_signed}},
               fmt::format("{} ({}); {} {}", coding, header.transfer_syntax, header.modality, header.photometric));
    if (header.is_jpeg2000()) describe_coded(file.picture(0).header(), report);
    if (header.coding == DicomCoding::uncompressed) describe_samples(file.frame_shape(), report);
}

void describe_frame(const std::string& name, const ClipFrame& frame, const ParseLimits& limits, Report& report) {
    if (frame.layout) {
        describe_samples(*frame.layout, report);
        describe_video(frame.tags, report);
    } else if (frame.dicom) {
        describe_dicom(name, *frame.dicom, report);
    } else if (frame.tiff || is_jpeg2000(*frame.bytes)) {
        describe_coded(frame.tiff ? frame.tiff->header() : inspect(*frame.bytes, limits, true), report);
    } else if (const auto stored = find_stored_frame(*frame.bytes)) {
        describe_samples(stored->layout, report);
        const char* order = stored->layout.big_endian ? "big" : "little";
        if (stored->layout.bits > 8) report.add("byte_order", order, order);
    } else {
        const std::unique_ptr<PictureReader> picture = open_picture(*frame.bytes, 0, {.partial = true});
        for (const std::string& warning : picture->warnings()) warn(name, warning);
        describe_samples(picture->shape(), report);
        report.add("metadata", json_of(picture->metadata()), to_string(picture->metadata()));
    }
}

void describe_file(const std::string& name, const ParseLimits& limits, Report& report) {
    ClipReader clip(name, described_formats(limits));
    std::vector<std::uint8_t> memory;
    const ClipFrame first = clip.take([&](std::size_t bytes) {
        memory.resize(bytes);
        return std::span(memory);
    });
    describe_frame(name, first, limits, report);
    if (!first.layout && !clip.has_several()) return;
    while (!first.dicom && clip.advance()) clip.skip();
    const std::uint64_t frames = first.dicom ? first.dicom->picture_count() : clip.index();
    report.add("frames", frames, std::to_string(frames));
}

}  // namespace

void info(const Settings& settings, const std::string& name) {
    const InputList inputs = list_inputs(name, described_formats(settings.limits));
    const std::string& first = inputs.files.front().path;
    Report report{settings.json};
    if (inputs.kind != InputList::Kind::single) {
        report.add("files", inputs.files.size(), std::to_string(inputs.files.size()));
        report.add("missing", inputs.missing(), inputs.missing() > 0 ? std::to_string(inputs.missing()) : "");
        report.add("last", inputs.files.back().path, inputs.files.back().path);
        report.add("first", first, first);
    }
    about(shown_name(first), [&] { describe_file(first, settings.limits, report); });
    if (settings.json) print_json(report.json);
}

}  // namespace pelwave::cli
