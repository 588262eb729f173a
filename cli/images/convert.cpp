#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "../common.hpp"
#include "format_names.hpp"
#include "image_commands.hpp"
#include "reshape.hpp"

namespace pelwave::cli {

namespace {

Shape converted_shape(const Shape& source, const std::optional<Format>& format, const ConvertOptions& options) {
    Shape shape = source;
    shape.extent = options.size.value_or(source.extent);
    if (!format) return shape;
    if (source.components() > 4) {
        throw Error(ErrorKind::unsupported,
                    fmt::format("--format takes up to four components, not {}", source.components()));
    }
    return {shape.extent, *format};
}

}  // namespace

void convert(const Settings& settings, const Files& files, const ConvertOptions& options) {
    const std::optional<Format> format =
        options.format.empty() ? std::nullopt : std::optional(format_named(options.format));
    const bool is_raw = lower_case_extension(files.output) == ".raw";
    const PictureForm form = is_raw ? PictureForm{} : as_usage([&] { return picture_form(files.output); });
    if (!is_raw && format && (format->is_float() || format->is_blue_first())) {
        throw UsageError(fmt::format("only a .raw file holds {}", name_of(*format)));
    }
    if (options.size && options.size->pixels() == 0) throw UsageError("--resize needs a width and a height above 0");

    std::optional<Device> device;
    const HostImage whole = load_or_decode(settings, device, files.input);
    const HostView source =
        options.crop ? about(files.input, [&] { return whole.view().crop(*options.crop); }) : whole.view();
    const Shape shape = converted_shape(source.shape(), format, options);
    if (!is_raw) {
        for (const std::string& warning : about(files.output, [&] { return check_writable(shape, form); }))
            warn(files.output, warning);
    }
    if (has_alpha(source.shape()) && !has_alpha(shape)) warn(files.output, "alpha is dropped");
    if (source.shape().format.is_signed() && !shape.format.is_signed()) warn(files.output, "negative samples become 0");

    if (!device) device = open_device(settings);
    note_hidden_gpu(settings, *device);
    const HostImage target(shape);
    reshape(*device, source, target.view(), options.filter);
    about(files.output, [&] {
        FileSink sink(files.output);
        if (!is_raw) {
            write_picture(target.view(), form, sink);
        } else {
            sink.write({reinterpret_cast<const std::uint8_t*>(target.bytes().data()), target.bytes().size()});
        }
        sink.commit();
    });
    if (settings.json) {
        print_json({{"input", files.input},
                    {"output", files.output},
                    {"picture", to_string(shape)},
                    {"device", device->info().name}});
    } else if (!settings.quiet) {
        fmt::print("{}: {}, on {}\n", printable(files.output), to_string(shape), device->info().name);
    }
}

}  // namespace pelwave::cli
