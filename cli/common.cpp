#include "common.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <pelwave/opencl_loader.hpp>
#include <pelwave/text.hpp>

#include "device_options.hpp"
#include "flag_advice.hpp"

namespace pelwave::cli {

namespace {

/// Controls, the separators of lines and paragraphs, and the marks that reorder text.
bool acts_on_terminal(char32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x061C || code == 0x200E || code == 0x200F ||
           (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

std::string escaped(char32_t code) {
    return fmt::format("\\u{:04x}", std::uint32_t{code});
}

LoadedPicture read_only_page(const Settings& settings, const Source& source, const std::string& name) {
    if (const std::size_t pages = page_count(source); pages > 1) {
        throw Error(ErrorKind::unsupported,
                    fmt::format("the file has {} pages, and only encode takes more than one", pages));
    }
    LoadedPicture picture = read_picture(source, 0, {settings.partial});
    for (const std::string& warning : picture.warnings) warn(name, warning);
    return picture;
}

}  // namespace

Device open_device(const Settings& settings) {
    return open_device(settings, device_options(settings));
}

Device open_device(const Settings& settings, const DeviceOptions& options) {
    if (names_all_devices(settings.device))
        return Device::select(std::to_string(best_device_indices().front()), options);
    return settings.device.empty() ? Device::best(options) : Device::select(settings.device, options);
}

Device open_device_for(const Settings& settings, double cost) {
    return names_auto_device(settings.device) ? AutoDevice(device_options(settings)).choose(cost)
                                              : open_device(settings);
}

void note_hidden_gpu(const Settings& settings, const Device& device) {
    // Asking would start the drivers that small work has done without.
    if (device.is_host() && !opencl::has_started()) return;
    if (device.info().kind == DeviceKind::gpu || !settings.device.empty() || settings.quiet) return;
    if (const auto advice = Device::hidden_gpu_advice()) fmt::print(stderr, "pelwave: note: {}\n", *advice);
}

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const auto [code, bytes] = first_code_point(text);
        if (bytes == 0 || (code < 0x80 && acts_on_terminal(code))) {
            shown += fmt::format("\\x{:02x}", static_cast<std::uint8_t>(text[0]));
        } else {
            shown += acts_on_terminal(code) ? escaped(code) : text.substr(0, bytes);
        }
        text.remove_prefix(std::max<std::size_t>(bytes, 1));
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
    fmt::print(stderr, "pelwave: warning: {}: {}\n", printable(file), printable(with_flags(warning)));
}

void print_json(const Json& report, std::FILE* stream) {
    const std::string json = report.dump(2, ' ', false, Json::error_handler_t::replace);
    // JSON itself escapes only the controls below the space.
    std::string shown;
    for (std::string_view rest = json; !rest.empty();) {
        const auto [code, bytes] = first_code_point(rest);
        shown += code > ' ' && acts_on_terminal(code) ? escaped(code) : rest.substr(0, bytes);
        rest.remove_prefix(std::max<std::size_t>(bytes, 1));
    }
    fmt::print(stream, "{}\n", shown);
}

HostImage load_picture(const Settings& settings, const std::string& file) {
    return about(file, [&] { return read_only_page(settings, FileSource(file), file).pixels; });
}

DecodedFile decode_whole(const Settings& settings, std::optional<Device>& device, const Source& source,
                         const std::string& file) {
    return about(file, [&]() -> DecodedFile {
        // A bad file is refused before the driver starts.
        const Reader reader(borrowed(source), {settings.partial, settings.limits});
        if (reader.page_count() > 1) {
            throw Error(ErrorKind::unsupported,
                        fmt::format("the file has {} pages, and only decode takes more than one", reader.page_count()));
        }
        Metadata metadata = reader.info().metadata;
        if (!device) device = open_device_for(settings, decoding_cost(reader));
        const DecodeResult result = Decoder(*device).run({reader});
        result.throw_if_failed();
        for (const std::string& warning : result.warnings) warn(file, warning);
        return {result.image.value(), std::move(metadata)};
    });
}

}  // namespace pelwave::cli
