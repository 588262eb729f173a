#include "bench.hpp"

#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "drawing.hpp"
#include "measure.hpp"

namespace pelwave::cli {

namespace {

EncodeOptions with_step(EncodeOptions options, double step) {
    options.step = step;
    return options;
}

/// The finest step whose size is no more than `bytes`.
double step_for_size(const Device& device, const HostImage& picture, const EncodeOptions& layout, std::size_t bytes) {
    const Image image = upload(device, picture.view());
    double too_fine = 1e-6;
    double fits = 2;
    while (fits > too_fine * 1.0005) {
        const double middle = std::sqrt(too_fine * fits);
        (Encoder(device, with_step(layout, middle)).encode(image).size() <= bytes ? fits : too_fine) = middle;
    }
    return fits;
}

void print_case(const Json& report) {
    const auto number = [](const Json& value) { return value.get<double>(); };
    const std::string mode = report["step"].is_null() ? report["mode"].get<std::string>()
                                                      : fmt::format("step {:.5f}", number(report["step"]));
    const std::string psnr = report["psnr"].is_null() ? "exact" : fmt::format("{:.2f} dB", number(report["psnr"]));
    fmt::print("\n{}, {}: {} bytes, {}\n", printable(report["frame"].get<std::string>()), mode,
               report["bytes"].get<std::size_t>(), psnr);
    for (const char* work : {"encode", "decode"}) {
        if (!report.contains(work)) continue;
        for (const char* place : {"device", "host"}) {
            const Json& timing = report[work][place];
            fmt::print("  {}, pixels on the {:<7}{:9.3f} ms a frame {:9.1f} frames/s with {} in flight\n", work, place,
                       number(timing["latency_ms"]), number(timing["frames_per_s"]),
                       timing["frames_in_flight"].get<int>());
        }
        if (report[work].contains("batch")) {
            const Json& batch = report[work]["batch"];
            fmt::print("  {}, in batches of {:<29}{:9.1f} frames/s\n", work, batch["frames_in_batch"].get<int>(),
                       number(batch["frames_per_s"]));
        }
        for (const auto& [stage, milliseconds] : report[work]["stages_ms"].items()) {
            fmt::print("    {:<27}{:9.3f} ms\n", stage, number(milliseconds));
        }
    }
    std::fflush(stdout);
}

}  // namespace

void bench(const Settings& settings, const BenchOptions& options) {
    as_usage([&] { validate(with_step(options.layout, options.step)); });
    std::vector<std::pair<std::string, HostImage>> frames;
    frames.reserve(options.files.size());
    for (const std::string& file : options.files) frames.emplace_back(file, load_picture(file));
    if (frames.empty()) frames.emplace_back("drawn UHD frame", draw_scene({3840, 2160}));

    const Device device = open_device(settings);
    note_hidden_gpu(settings, device);
    const LinkSpeed link = measure_link(device, options.seconds / 2);
    if (!settings.json) {
        fmt::print("{} (driver {}); link {:.1f} GB/s up, {:.1f} GB/s down\n", device.info().name, device.info().driver,
                   link.upload / 1e9, link.download / 1e9);
    }
    Json cases = Json::array();
    const auto add_case = [&](const std::string& name, const HostImage& picture, const EncodeOptions& encoding) {
        Json& report = cases.emplace_back(Json{{"frame", name}});
        report.update(time_case(device, picture, encoding, options.seconds));
        if (!settings.json) print_case(report);
    };
    for (const auto& [name, picture] : frames) {
        const double step =
            options.lossy_bytes ? step_for_size(device, picture, options.layout, *options.lossy_bytes) : options.step;
        add_case(name, picture, options.layout);
        add_case(name, picture, with_step(options.layout, step));
        if (!options.times_target) continue;
        EncodeOptions to_target = options.layout;
        to_target.bytes = cases.back()["bytes"].get<std::uint64_t>();
        add_case(name, picture, to_target);
    }
    if (!settings.json) return;
    print_json({{"device", device.info().name},
                {"driver", device.info().driver},
                {"link_gb_per_s", {{"upload", link.upload / 1e9}, {"download", link.download / 1e9}}},
                {"cases", cases}});
}

}  // namespace pelwave::cli
