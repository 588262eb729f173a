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

void print_way(const std::string& name, const Json& way, const char* figure, std::string_view unit) {
    fmt::print("    {:<27}{:9.{}f} {:<9}{:7.0f} MB on the device{:7.0f} MB on the host\n", name,
               way[figure].get<double>(), unit == "ms" ? 3 : 1, unit, way["memory_mb"]["device"].get<double>(),
               way["memory_mb"]["host"].get<double>());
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
            fmt::print("  {}, pixels on the {}\n", work, place);
            print_way("one at a time", timing["one"], "latency_ms", "ms");
            print_way(fmt::format("{} in flight", timing["submit"]["futures"].get<int>()), timing["submit"],
                      "frames_per_s", "frames/s");
            print_way(fmt::format("in batches of {}", timing["batch"]["frames_in_batch"].get<int>()), timing["batch"],
                      "frames_per_s", "frames/s");
            if (!timing.contains("small_budget")) continue;
            const Json& small = timing["small_budget"];
            print_way(fmt::format("within {} MB", small["budget_mb"].get<int>()), small, "frames_per_s", "frames/s");
        }
        fmt::print("  {}, by stage\n", work);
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
    for (const std::string& file : options.files) frames.emplace_back(file, load_picture(settings, file));
    if (frames.empty()) frames.emplace_back("drawn UHD frame", draw_scene({3840, 2160}));

    const Device device = open_device(settings, {.memory_budget = settings.memory, .pool_bytes = bench_pool_bytes});
    note_hidden_gpu(settings, device);
    const LinkSpeed link = measure_link(device, options.seconds / 2);
    if (!settings.json) {
        fmt::print("{} (driver {}); transfers {:.1f} GB/s up, {:.1f} GB/s down\n", device.info().name,
                   device.info().driver, link.upload / 1e9, link.download / 1e9);
    }
    Json cases = Json::array();
    for (const auto& frame : frames) {
        const HostImage& picture = frame.second;
        const Copies copies(device, picture.shape());
        const auto add_case = [&](const EncodeOptions& encoding) {
            Json& report = cases.emplace_back(Json{{"frame", frame.first}});
            report.update(time_case(copies, picture, encoding, options.seconds));
            if (!settings.json) print_case(report);
        };
        const double step =
            options.lossy_bytes ? step_for_size(device, picture, options.layout, *options.lossy_bytes) : options.step;
        add_case(options.layout);
        add_case(with_step(options.layout, step));
        if (!options.times_target) continue;
        EncodeOptions to_target = options.layout;
        to_target.bytes = cases.back()["bytes"].get<std::uint64_t>();
        add_case(to_target);
    }
    if (!settings.json) return;
    print_json({{"device", device.info().name},
                {"driver", device.info().driver},
                {"link_gb_per_s", {{"upload", link.upload / 1e9}, {"download", link.download / 1e9}}},
                {"cases", cases}});
}

}  // namespace pelwave::cli
