#include "common.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace pelwave::cli {

Device open_device(const Settings& settings) {
    const DeviceOptions options{.memory_budget = settings.memory};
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

void warn(const std::string& file, const std::string& warning) {
    fmt::print(stderr, "pelwave: warning: {}: {}\n", printable(file), printable(warning));
}

void print_json(const Json& report) {
    fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
}

HostImage load_picture(const std::string& file) {
    const LoadedPicture picture = about(file, [&] { return read_picture(FileSource(file)); });
    for (const std::string& warning : picture.warnings) warn(file, warning);
    return picture.pixels;
}

}  // namespace pelwave::cli
