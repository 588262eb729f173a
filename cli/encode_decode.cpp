#include <list>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common.hpp"

namespace pelwave::cli {

namespace {

Container container_for(const std::string& output, const std::string& coder) {
    const std::string extension = lower_case_extension(output);
    const bool is_bare_part1 = extension == ".j2k" || extension == ".j2c";
    if (extension != ".jph" && extension != ".jhc" && extension != ".jp2" && !is_bare_part1) {
        throw UsageError(output + ": the output's name must end in .jph (HTJ2K in boxes) or .jhc (bare HTJ2K)");
    }
    if (coder == "mq") throw UsageError("the Part 1 (MQ) block coder is not supported; only HTJ2K can be written");
    if (extension == ".jp2") throw UsageError(output + ": a .jp2 file cannot hold HTJ2K; name it .jph");
    if (is_bare_part1 && coder.empty()) {
        throw UsageError(fmt::format(
            "{}: {} stands for Part 1, which is not supported; name it .jhc, or add --coder ht", output, extension));
    }
    return extension == ".jph" ? Container::jph : Container::bare;
}

void check_distinct(const Files& files) {
    std::error_code ignored;
    if (std::filesystem::equivalent(files.input, files.output, ignored)) {
        throw UsageError(files.output + ": the output would replace the input");
    }
}

void summarise(const Settings& settings, const std::vector<std::string>& outputs, const std::string& picture,
               std::uint64_t coded_bytes, const Device& device, const Stopwatch& stopwatch) {
    note_hidden_gpu(settings, device);
    if (settings.json) {
        print_json({{"outputs", outputs},
                    {"picture", picture},
                    {"coded_bytes", coded_bytes},
                    {"device", device.info().name},
                    {"seconds", stopwatch.seconds()}});
    } else if (!settings.quiet) {
        const std::string others = outputs.size() > 1 ? fmt::format(" and {} more", outputs.size() - 1) : "";
        fmt::print("{}{}: {}; {} bytes coded; {:.2f} s on {}\n", printable(outputs[0]), others, picture, coded_bytes,
                   stopwatch.seconds(), device.info().name);
    }
}

std::string component_name(const std::filesystem::path& output, std::size_t component) {
    return output.parent_path() /
           fmt::format("{}_{}{}", output.stem().string(), component, output.extension().string());
}

}  // namespace

void encode(const Settings& settings, const Files& files, EncodeOptions options, const std::string& coder) {
    const Stopwatch stopwatch;
    options.container = container_for(files.output, coder);
    as_usage([&] { validate(options); });
    check_distinct(files);

    const HostImage picture = load_picture(files.input);
    const Device device = open_device(settings);
    const Codestream bytes = about(files.input, [&] { return Encoder(device, options).encode(picture.view()); });
    about(files.output, [&] {
        FileSink sink(files.output);
        sink.write(bytes.bytes());
        sink.commit();
    });
    summarise(settings, {files.output}, to_string(picture.shape()), bytes.size(), device, stopwatch);
}

void decode(const Settings& settings, const Files& files) {
    const Stopwatch stopwatch;
    const PictureForm form = as_usage([&] { return about(files.output, [&] { return picture_form(files.output); }); });
    const bool by_component = form == PictureForm::pgx;
    check_distinct(files);

    // A bad file, or one that the output cannot hold, is refused before the driver starts.
    const auto source = about(files.input, [&] { return std::make_unique<FileSource>(files.input); });
    const FileInfo file = about(files.input, [&] { return inspect(*source); });
    std::vector<std::string> output_warnings;
    if (!by_component) {
        const Shape shape = about(files.input, [&] { return decoded_shape(file); });
        output_warnings = about(files.output, [&] { return check_writable(shape, form); });
    }

    const Device device = open_device(settings);
    Decoder decoder(device, {.on_warning = [&](const std::string& warning) { warn(files.input, warning); }});
    const std::vector<Image> images = about(files.input, [&] {
        return by_component ? decoder.decode_components(*source) : std::vector{decoder.decode(*source)};
    });

    // No file is put in place until all are whole.
    std::vector<std::string> names;
    std::list<FileSink> sinks;
    for (const Image& image : images) {
        names.push_back(by_component ? component_name(files.output, names.size()) : files.output);
        about(names.back(), [&] {
            write_picture(download(image).view(), form, sinks.emplace_back(names.back()));
            sinks.back().close();
        });
    }
    auto name = names.begin();
    for (FileSink& sink : sinks) about(*name++, [&] { sink.commit(); });
    for (const std::string& warning : output_warnings) warn(files.output, warning);
    summarise(settings, names, to_string(images[0].shape()), file.bytes, device, stopwatch);
}

}  // namespace pelwave::cli
