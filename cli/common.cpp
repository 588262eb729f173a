#include "common.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace pelwave::cli {

namespace {

LoadedPicture read_only_page(const Source& source, const std::string& name) {
    if (const std::size_t pages = page_count(source); pages > 1) {
        throw Error(ErrorKind::unsupported,
                    fmt::format("the file has {} pages, and only encode takes more than one", pages));
    }
    LoadedPicture picture = read_picture(source);
    for (const std::string& warning : picture.warnings) warn(name, warning);
    return picture;
}

}  // namespace

Device open_device(const Settings& settings) {
    return open_device(settings, {.memory_budget = settings.memory});
}

Device open_device(const Settings& settings, const DeviceOptions& options) {
    if (names_all_devices(settings.device))
        return Device::select(std::to_string(best_device_indices().front()), options);
    return settings.device.empty() ? Device::best(options) : Device::select(settings.device, options);
}

void note_hidden_gpu(const Settings& settings, const Device& device) {
    if (device.info().kind == DeviceKind::gpu || !settings.device.empty() || settings.quiet) return;
    if (const auto advice = Device::hidden_gpu_advice()) fmt::print(stderr, "pelwave: note: {}\n", *advice);
}

std::string printable(std::string_view text) {
    std::string shown;
    for (const char character : text) {
        const auto code = static_cast<unsigned char>(character);
        shown += code < 0x20 || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, character);
    }
    return shown;
}

std::string shown_name(const std::string& input) {
    return input == "-" ? "standard input" : input;
}

bool has_extension(const std::string& name, std::initializer_list<std::string_view> extensions) {
    return std::ranges::count(extensions, lower_case_extension(name)) > 0;
}

void warn(const std::string& file, const std::string& warning) {
    fmt::print(stderr, "pelwave: warning: {}: {}\n", printable(file), printable(warning));
}

void print_json(const Json& report, std::FILE* stream) {
    fmt::print(stream, "{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

HostImage load_picture(const std::string& file) {
    return about(file, [&] { return read_only_page(FileSource(file), file).pixels; });
}

LoadedPicture load_or_decode(const Settings& settings, std::optional<Device>& device, const std::string& file) {
    const auto source = about(file, [&] { return std::make_unique<FileSource>(file); });
    if (!is_jpeg2000(*source)) return about(file, [&] { return read_only_page(*source, file); });
    if (!device) device = open_device(settings);
    Decoder decoder(
        *device, {.limits = settings.limits, .on_warning = [&](const std::string& warning) { warn(file, warning); }});
    return about(file, [&] {
        return LoadedPicture{download(decoder.decode(*source)), {}, inspect(*source, settings.limits).metadata};
    });
}

}  // namespace pelwave::cli
