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

void describe_profile(const ProfileCheck& check, Report& report) {
    const std::string verdict = check.broken_rules.empty() ? ", met" : ", not met";
    report.add("profile", check.profile.empty() ? Json() : Json(check.profile),
               check.profile.empty() ? "" : check.profile + verdict);
    report.add("broken_rules", check.broken_rules, "");
    for (const std::string& rule : check.broken_rules) {
        if (!report.is_json) print_row("", rule);
    }
}

void describe_codestream(const FileInfo& file, Report& report) {
    describe_coded(file, report);
    const Ratio rate = find_video_comment(file.comments).value_or(VideoTags()).rate;
    describe_profile(check_profile(file, rate.is_known() ? std::optional(rate.value()) : std::nullopt), report);
}

void describe_track(const std::string& name, const MxfTrack& track, Report& report) {
    const TrackHeader& header = track.header();
    for (const std::string& warning : header.warnings) warn(name, warning);
    if (header.break_off) warn(name, header.break_off->what());
    const std::string pattern = header.operational_pattern.empty() ? "MXF" : header.operational_pattern;
    report.add("track",
               {{"operational_pattern", header.operational_pattern},
                {"asset_id", header.asset_id},
                {"fields", header.has_fields},
                {"stereoscopic", header.is_stereoscopic},
                {"truncated", header.break_off.has_value()}},
               fmt::format("{}{}, urn:uuid:{}", pattern, header.has_fields ? " of fields" : "", header.asset_id));
    FileInfo first = inspect(*track.codestream(0), track.reader_options().limits, true);
    const FileInfo labelled = Reader(track.codestream(0), track.reader_options()).header();
    first.metadata = labelled.metadata;
    first.colour_space = labelled.colour_space;
    describe_coded(first, report);
    describe_video(header.tags, report);
    describe_profile(track.check_profile(), report);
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
    } else if (frame.track) {
        describe_track(name, *frame.track, report);
    } else if (frame.tiff) {
        describe_coded(frame.tiff->header(), report);
    } else if (is_jpeg2000(*frame.bytes)) {
        describe_codestream(inspect(*frame.bytes, limits, true), report);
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
    if (!first.layout && !first.track && !clip.has_several()) return;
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
