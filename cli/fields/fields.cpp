#include "fields.hpp"

#include <fmt/core.h>

#include "../common.hpp"
#include "luma_frames.hpp"
#include "reports.hpp"

namespace pelwave::cli {

namespace {

void check_fields_usage(const Settings& settings, const FieldsOptions& options) {
    if (options.input.empty()) throw UsageError("VIDEO is required (see pelwave fields --help)");
    if (options.csv && settings.json) throw UsageError("choose one of --csv and --json");
    if (!options.plot.empty() && !has_extension(options.plot, {".svg"})) {
        throw UsageError(options.plot + ": the plot is SVG, so its name must end in .svg");
    }
    if (!options.map.empty() && !has_extension(options.map, {".png", ".ppm"})) {
        throw UsageError(options.map + ": the map's name must end in .png or .ppm");
    }
}

/// Opened before the work, so that a bad name does not show only after a long clip.
std::unique_ptr<FileSink> open_drawing(const std::string& name, const InputList& inputs) {
    if (name.empty()) return nullptr;
    for (const InputFile& file : inputs.files) {
        if (std::error_code absent; std::filesystem::equivalent(file.path, name, absent)) {
            throw UsageError(name + ": the output would replace an input");
        }
    }
    auto file = about(name, [&] { return std::make_unique<FileSink>(name); });
    for (const std::string& warning : file->warnings()) warn(name, warning);
    return file;
}

/// Returns the map, if one is wanted.
std::optional<Image> measure_clip(const Device& device, LumaFrames& frames, bool wants_map, ClipFields& clip) {
    FieldMeter meter(device);
    std::optional<Image> map;
    frames.read(device, [&](const Input& frame) {
        clip.shape = frame.shape();
        const FieldMeasures& measures = clip.measures.emplace_back(meter.measure(frame));
        if (!wants_map || (clip.mapped_frame && measures.combing() <= clip.measures[*clip.mapped_frame].combing()))
            return;
        if (!map) map.emplace(device, Shape{clip.shape.extent, rgb8}, ImageOptions{Storage::buffer});
        draw_combing(device, frame, *map);
        clip.mapped_frame = clip.measures.size() - 1;
    });
    return map;
}

}  // namespace

void fields(const Settings& settings, const FieldsOptions& options) {
    check_fields_usage(settings, options);
    LumaFrames frames(options.input);
    const std::unique_ptr<FileSink> plot_file = open_drawing(options.plot, frames.inputs());
    const std::unique_ptr<FileSink> map_file = open_drawing(options.map, frames.inputs());
    const Device device = open_device(settings);
    note_hidden_gpu(settings, device);

    ClipFields clip{shown_name(options.input), device.info().name, {}, frames.tags().interlacing};
    const std::optional<Image> map = measure_clip(device, frames, map_file != nullptr, clip);
    clip.report = classify_fields(clip.measures);
    if (plot_file) {
        about(options.plot, [&] {
            plot_file->write(as_byte_span(timeline_svg(clip)));
            plot_file->commit();
        });
    }
    if (map) {
        about(options.map, [&] {
            write_picture(download(map->as(Format(SampleType::u8, 3))).view(), picture_form(options.map), *map_file);
            map_file->commit();
        });
    }
    if (settings.json) return print_fields_json(clip);
    if (!options.csv) return print_fields_table(clip, options.each_frame);
    print_fields_csv(clip);
    if (settings.quiet) return;
    for (const std::string& note : clip.notes()) fmt::print(stderr, "pelwave: note: {}\n", note);
}

}  // namespace pelwave::cli
