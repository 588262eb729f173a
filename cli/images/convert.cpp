#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <pelwave/georeferencing.hpp>

#include "../common.hpp"
#include "format_names.hpp"
#include "image_commands.hpp"

namespace pelwave::cli {

namespace {

bool has_same_samples(const Shape& a, const Shape& b) {
    return a.components() == b.components() && a.format.type() == b.format.type() &&
           a.format.bits() == b.format.bits() && a.format.is_blue_first() == b.format.is_blue_first();
}

bool stores_alike(const Shape& a, const Shape& b) {
    return a.extent == b.extent && has_same_samples(a, b);
}

void warn_of_each(const std::string& file, const std::vector<std::string>& warnings) {
    for (const std::string& warning : warnings) warn(file, warning);
}

/// Nothing stands for a raw file.
std::optional<PictureForm> output_form(const std::string& output, const std::optional<Format>& format) {
    if (lower_case_extension(output) == ".raw") return std::nullopt;
    const PictureForm form = as_usage([&] { return picture_form(output); });
    const bool holds_floats = form == PictureForm::tiff || form == PictureForm::exr || form == PictureForm::pfm;
    if (format && format->is_blue_first()) throw UsageError(fmt::format("only a .raw file holds {}", name_of(*format)));
    if (format && format->is_float() && !holds_floats)
        throw UsageError(fmt::format("only .exr, .tif, .pfm and .raw files hold {}", name_of(*format)));
    return form;
}

Shape converted_shape(const Shape& source, const Metadata& metadata, const std::optional<Format>& format,
                      const ConvertOptions& options) {
    Shape shape = source;
    shape.extent = options.size.value_or(source.extent);
    if (!format) return shape;
    if (source.components() > 4) {
        throw Error(ErrorKind::unsupported,
                    fmt::format("--format takes up to four components, not {}", source.components()));
    }
    const ColourSpace space = metadata.colour_space;
    const int named_components = colour_count(space) + (metadata.alpha == Alpha::none ? 0 : 1);
    const bool is_plain = space == ColourSpace::unknown || ((space == ColourSpace::grey || space == ColourSpace::rgb) &&
                                                            named_components == source.components());
    if (!is_plain && (format->channels() != source.components() || format->is_blue_first())) {
        throw Error(ErrorKind::unsupported, "--format changes the channels only of grey or RGB, with or without alpha");
    }
    return {shape.extent, *format};
}

/// What stays true of a picture once it is cropped, resized and `to`. The rest is named in warnings.
Metadata converted_metadata(const LoadedPicture& whole, const ConvertOptions& options, const Shape& to,
                            const std::string& output) {
    const Shape& from = whole.pixels.shape();
    const Box part = options.crop.value_or(Box::at({}, from.extent));
    const Extent cropped{part.width, part.height};
    Metadata metadata = whole.metadata;
    const auto drop = [&](auto& piece, const char* message) {
        if (!piece.empty()) warn(output, message);
        piece.clear();
    };
    if (to.components() != from.components()) {
        if (ends_in_alpha(from) && !ends_in_alpha(to)) warn(output, "alpha is dropped");
        if ((from.components() < 3) != (to.components() < 3))
            drop(metadata.icc_profile, "the ICC profile is dropped, since the colours change");
        metadata.colour_space = to.components() < 3 ? ColourSpace::grey : ColourSpace::rgb;
        if (!ends_in_alpha(to) || metadata.alpha == Alpha::none)
            metadata.alpha = ends_in_alpha(to) ? Alpha::straight : Alpha::none;
    }
    if (!has_same_samples(from, to)) warn_of_each(output, drop_band_metadata(metadata));
    if (to.extent != from.extent || cropped != from.extent) {
        drop(metadata.exif, "Exif is dropped, since it describes the whole picture at its own size");
        warn_of_each(output, move_georeferencing(metadata, pixel_map(part, to.extent)));
    }
    if (to.extent != cropped && options.filter != Filter::nearest && no_data_value(metadata))
        warn(output, "resizing blends no-data pixels with their neighbours; --filter nearest does not");
    // The picture keeps its size on paper.
    if (auto& resolution = metadata.resolution) {
        resolution->x *= static_cast<double>(to.extent.width) / static_cast<double>(cropped.width);
        resolution->y *= static_cast<double>(to.extent.height) / static_cast<double>(cropped.height);
    }
    return metadata;
}

/// `reshape` takes the last of two or four components for straight alpha, and weighs the others by it as it resizes.
HostImage reshaped(const Device& device, const HostView& source, const Metadata& metadata, const Shape& shape,
                   Filter filter) {
    const Shape& from = source.shape();
    const bool ends_in_straight_alpha =
        metadata.colour_space == ColourSpace::unknown ||
        (metadata.alpha == Alpha::straight && (metadata.colour_space != ColourSpace::grey || from.components() == 2));
    HostImage target(shape);
    if (from.extent == shape.extent || !ends_in_alpha(from) || ends_in_straight_alpha) {
        reshape(device, source, target.view(), filter);
        return target;
    }
    const HostImage resized({shape.extent, Format(SampleType::f32, from.components())});
    resample(device, from.format.is_float() ? source : source.as(from.format.normalised()), resized.view(), filter);
    reshape(device, resized.view(), target.view(), filter);
    return target;
}

std::vector<std::string> output_warnings(const Shape& shape, std::optional<PictureForm> form, Metadata metadata,
                                         const PictureWriteOptions& writing) {
    if (form) return check_writable(shape, *form, metadata, writing);
    // A raw file's channels are the ones that were asked for.
    metadata.colour_space = ColourSpace::unknown;
    metadata.alpha = Alpha::none;
    const std::string lost = to_string(metadata);
    if (lost.empty()) return {};
    return {"a raw file does not carry " + lost};
}

void write_output(const std::string& output, const HostView& picture, std::optional<PictureForm> form,
                  const Metadata& metadata, const PictureWriteOptions& writing) {
    FileSink sink(output);
    warn_of_each(output, sink.warnings());
    const Shape& shape = picture.shape();
    if (form) write_picture(picture, *form, sink, metadata, writing);
    for (std::size_t row = 0; !form && row < shape.extent.height * shape.planes; ++row) {
        const std::byte* bytes = picture.row(row % shape.extent.height, static_cast<int>(row / shape.extent.height));
        sink.write({reinterpret_cast<const std::uint8_t*>(bytes), shape.row_bytes()});
    }
    sink.commit();
}

}  // namespace

void convert(const Settings& settings, const Files& files, const ConvertOptions& options) {
    const std::optional<Format> format =
        options.format.empty() ? std::nullopt : std::optional(format_named(options.format));
    const std::optional<PictureForm> form = output_form(files.output, format);
    if (options.size && options.size->pixels() == 0) throw UsageError("--resize needs a width and a height above 0");

    std::optional<Device> device;
    LoadedPicture whole = load_or_decode(settings, device, files.input);
    if (files.input != "-")
        warn_of_each(files.input, add_sidecars(whole.metadata, SidecarFinder().beside(files.input)));
    const HostView all = whole.pixels.view();
    const HostView source = options.crop ? about(files.input, [&] { return all.crop(*options.crop); }) : all;
    const Shape shape = converted_shape(source.shape(), whole.metadata, format, options);
    const Metadata metadata = converted_metadata(whole, options, shape, files.output);
    warn_of_each(files.output,
                 about(files.output, [&] { return output_warnings(shape, form, metadata, settings.writing); }));
    if (source.shape().format.is_signed() && !shape.format.is_signed()) {
        warn(files.output, source.shape().format.is_float() ? "samples are clamped to the range from 0 to 1"
                                                            : "negative samples become 0");
    }

    // Samples that stay as they are need no device, and keep every bit.
    std::optional<HostImage> changed;
    if (!stores_alike(source.shape(), shape)) {
        constexpr double cost_of_pixel = 100e-9;
        const std::size_t pixels = std::max(source.shape().extent.pixels(), shape.extent.pixels());
        if (!device) device = open_device_for(settings, cost_of_pixel * static_cast<double>(pixels));
        changed = reshaped(*device, source, whole.metadata, shape, options.filter);
    }
    if (device) note_hidden_gpu(settings, *device);
    about(files.output,
          [&] { write_output(files.output, changed ? changed->view() : source, form, metadata, settings.writing); });
    if (settings.json) {
        print_json({{"input", files.input},
                    {"output", files.output},
                    {"picture", to_string(shape)},
                    {"device", device ? Json(device->info().name) : Json()}});
    } else if (!settings.quiet) {
        fmt::print("{}: {}{}\n", printable(files.output), to_string(shape),
                   device ? ", on " + device->info().name : "");
    }
}

}  // namespace pelwave::cli
