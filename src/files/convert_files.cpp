#include <algorithm>

#include <fmt/core.h>

#include "files/convert_frame.hpp"
#include "files/engine.hpp"
#include "files/messages.hpp"

namespace pelwave::detail::files {

namespace {

std::optional<PictureForm> converted_form(const Destination& destination) {
    if (destination.extension() == ".raw" || destination.extension() == ".y4m") return std::nullopt;
    const bool has_own_extension = lower_case_extension(destination.name()) == destination.extension();
    try {
        return picture_form(has_own_extension ? destination.name() : "name" + destination.extension());
    } catch (const Error& error) {
        throw UsageError(error.what());
    }
}

void check_conversion(const ConvertSettings& settings) {
    const ConvertOptions& options = settings.conversion;
    if (options.size && options.size->pixels() == 0)
        throw UsageError("the option size needs a width and a height above 0");
    if (options.crop && Extent{options.crop->width, options.crop->height}.pixels() == 0)
        throw UsageError("the crop is empty");
    if (settings.is_y4m && (options.format || options.srgb)) throw UsageError("Y4M keeps its format and its colours");
    if (!options.format || !settings.form) return;
    const std::string name = format_name(*options.format);
    const PictureForm form = *settings.form;
    if (options.format->is_blue_first()) throw UsageError("only a .raw file holds " + name);
    if (options.format->is_float() && form != PictureForm::tiff && form != PictureForm::exr && form != PictureForm::pfm)
        throw UsageError("only .exr, .tif, .pfm and .raw files hold " + name);
}

FileReport convert_all(const RunNames& names, const ConvertOptions& conversion, const FileOptions& options) {
    Destination destination(names, options.to, {.folder = ".png", .pipe = ".y4m"});
    destination.take_plain_pictures();
    const ConvertSettings settings{conversion, options, converted_form(destination), destination.extension() == ".y4m"};
    check_conversion(settings);
    const auto convert = settings.is_y4m ? convert_video_frame : convert_frame;
    return run_engine(names, destination, options,
                      {.formats = {.pictures = true, .jpeg2000 = true, .reading = {options.partial, conversion.limits}},
                       .codec = {.encoding = {.container = Container::jph}},
                       .convert = std::bind_front(convert, std::cref(settings))});
}

}  // namespace

}  // namespace pelwave::detail::files

namespace pelwave {

std::string format_name(const Format& format) {
    const std::string channels = std::string(format.is_blue_first() ? "bgra" : "rgba").substr(0, format.channels());
    return channels + std::to_string(format.bits()) + (format.is_float() ? "f" : "");
}

Format format_named(const std::string& name) {
    std::string wanted = name;
    std::ranges::transform(name, wanted.begin(), [](unsigned char c) { return std::tolower(c); });
    for (int channels = 1; channels <= 4; ++channels) {
        std::vector<Format> formats{Format(SampleType::f16, channels), Format(SampleType::f32, channels)};
        for (int bits = 1; bits <= 16; ++bits) formats.push_back(Format::integer(bits, false, channels).normalised());
        for (const Format& format : formats) {
            if (format_name(format) == wanted) return format;
            if (channels >= 3 && format_name(format.blue_first()) == wanted) return format.blue_first();
        }
    }
    throw UsageError(
        fmt::format("a format is r (grey), rg (grey and alpha), rgb, rgba, bgr or bgra, and then 1 to 16 "
                    "bits, 16f or 32f, such as rgb8; not '{}'",
                    name));
}

FileReport convert_files(const std::filesystem::path& input, const std::filesystem::path& output,
                         const ConvertOptions& conversion, const FileOptions& options) {
    return detail::files::convert_all({input, output}, conversion, options);
}

FileReport convert_files(const std::vector<FilePair>& pairs, const ConvertOptions& conversion,
                         const FileOptions& options) {
    return pairs.empty() ? FileReport() : detail::files::convert_all({.pairs = pairs}, conversion, options);
}

}  // namespace pelwave
