#include "bench.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "difference.hpp"
#include "drawing.hpp"
#include "measure.hpp"

namespace pelwave::cli {

namespace {

/// Throughput is the best of these numbers of frames in flight.
std::vector<int> depths_for(const Device& device) {
    return device.info().kind == DeviceKind::cpu ? std::vector{2} : std::vector{4, 8, 12};
}

/// A frame in flight has its own copy of everything, so that no cache serves one frame from another's.
struct Lane {
    Image on_device;
    HostImage on_host;
    Codestream bytes;
};

/// One picture with one set of options.
class Case {
public:
    Case(const Device& device, const HostImage& picture, const EncodeOptions& options, double seconds)
        : device_(device), picture_(picture), options_(options), seconds_(seconds) {
        Encoder encoder(device, options);
        const Codestream bytes = encoder.encode(picture.view());
        expected_ = download(Decoder(device).decode(bytes.bytes()));
        error_ = difference(picture.view(), expected_.view());
        require(options.step || error_.peak == 0, "the lossless round trip differs");
        for (int i = 0; i < 2 * depths_for(device).back(); ++i) {
            const Lane lane{upload(device, picture.view()), HostImage(device, picture.shape()),
                            device.allocate_pinned(bytes.size())};
            std::ranges::copy(picture.bytes(), lane.on_host.bytes().begin());
            std::ranges::copy(bytes.bytes(), lane.bytes.data());
            lanes_.push_back(lane);
        }
    }

    Json run() {
        Json report{{"mode", options_.step ? "lossy" : "lossless"},
                    {"step", options_.step ? Json(*options_.step) : Json()},
                    {"bytes", lanes_[0].bytes.size()},
                    {"psnr", error_.peak == 0 ? Json() : Json(error_.psnr)}};
        // Decoding overwrites the lanes' pixels, so it comes last.
        report["encode"] = {{"device", time_encoding([](const Lane& lane) { return lane.on_device; })},
                            {"host", time_encoding([](const Lane& lane) { return lane.on_host.view(); })},
                            {"stages_ms", json_of(Encoder(device_, options_).profile(lanes_[0].on_device))}};
        report["decode"] = {{"device", time_decoding([](const Lane& lane) { return lane.on_device; })},
                            {"host", time_decoding([](const Lane& lane) { return lane.on_host.view(); })},
                            {"stages_ms", json_of(Decoder(device_).profile(lanes_[0].bytes.bytes()))}};
        return report;
    }

private:
    static void require(bool condition, const std::string& failure) {
        if (!condition) throw Error(ErrorKind::device, "the benchmark's check failed: " + failure);
    }

    static Json json_of(const std::vector<StageTime>& stages) {
        Json report;
        for (const StageTime& stage : stages) report[stage.name] = 1e3 * stage.seconds;
        return report;
    }

    template <typename Rate>
    Json report_of(double latency, Rate rate_at) const {
        std::pair<double, int> best;
        for (const int depth : depths_for(device_)) best = std::max(best, {rate_at(depth), depth});
        return {{"latency_ms", 1e3 * latency}, {"frames_per_s", best.first}, {"frames_in_flight", best.second}};
    }

    template <typename Pixels>
    Json time_encoding(Pixels pixels_of) const {
        Encoder single(device_, options_);
        return report_of(mean_seconds(seconds_, [&] { single.encode(pixels_of(lanes_[0])); }), [&](int depth) {
            EncodeOptions options = options_;
            options.frames_in_flight = depth;
            Encoder encoder(device_, options);
            const auto submit = [&](std::size_t lane) { return encoder.submit(pixels_of(lanes_[lane])); };
            std::vector<std::future<Codestream>> checked(2 * static_cast<std::size_t>(depth));
            for (std::size_t lane = 0; lane < checked.size(); ++lane) checked[lane] = submit(lane);
            for (auto& frame : checked) {
                require(std::ranges::equal(frame.get().bytes(), lanes_[0].bytes.bytes()), "frames encode differently");
            }
            return frames_per_second(seconds_, checked.size(), submit);
        });
    }

    template <typename Pixels>
    Json time_decoding(Pixels pixels_of) const {
        Decoder single(device_);
        const double latency =
            mean_seconds(seconds_, [&] { single.decode(lanes_[0].bytes.bytes(), pixels_of(lanes_[0])); });
        return report_of(latency, [&](int depth) {
            Decoder decoder(device_, {.frames_in_flight = depth});
            const auto submit = [&](std::size_t lane) {
                return decoder.submit(lanes_[lane].bytes.bytes(), pixels_of(lanes_[lane]));
            };
            std::vector<std::future<void>> checked(2 * static_cast<std::size_t>(depth));
            for (std::size_t lane = 0; lane < checked.size(); ++lane) erase(lanes_[lane]);
            for (std::size_t lane = 0; lane < checked.size(); ++lane) checked[lane] = submit(lane);
            for (std::size_t lane = 0; lane < checked.size(); ++lane) {
                checked[lane].get();
                const Lane& done = lanes_[lane];
                if (std::is_same_v<decltype(pixels_of(done)), Image>) download(done.on_device, done.on_host.view());
                require(
                    std::memcmp(done.on_host.bytes().data(), expected_.bytes().data(), expected_.bytes().size()) == 0,
                    "frames decode differently");
            }
            return frames_per_second(seconds_, checked.size(), submit);
        });
    }

    static void erase(const Lane& lane) {
        std::memset(lane.on_host.bytes().data(), 0x55, lane.on_host.bytes().size());
        upload(lane.on_host.view(), lane.on_device);
    }

    Device device_;
    HostImage picture_;
    EncodeOptions options_;
    double seconds_;
    HostImage expected_{Shape{}};
    Difference error_;
    std::vector<Lane> lanes_;
};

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
    const std::string mode = report["step"].is_null() ? "lossless" : fmt::format("step {:.5f}", number(report["step"]));
    const std::string psnr = report["psnr"].is_null() ? "exact" : fmt::format("{:.2f} dB", number(report["psnr"]));
    fmt::print("\n{}, {}: {} bytes, {}\n", printable(report["frame"].get<std::string>()), mode,
               report["bytes"].get<std::size_t>(), psnr);
    for (const char* work : {"encode", "decode"}) {
        for (const char* place : {"device", "host"}) {
            const Json& timing = report[work][place];
            fmt::print("  {}, pixels on the {:<7}{:9.3f} ms a frame {:9.1f} frames/s with {} in flight\n", work, place,
                       number(timing["latency_ms"]), number(timing["frames_per_s"]),
                       timing["frames_in_flight"].get<int>());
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
    for (const auto& [name, picture] : frames) {
        const double step =
            options.lossy_bytes ? step_for_size(device, picture, options.layout, *options.lossy_bytes) : options.step;
        for (const EncodeOptions& encoding : {options.layout, with_step(options.layout, step)}) {
            Json& report = cases.emplace_back(Json{{"frame", name}});
            report.update(Case(device, picture, encoding, options.seconds).run());
            if (!settings.json) print_case(report);
        }
    }
    if (!settings.json) return;
    print_json({{"device", device.info().name},
                {"driver", device.info().driver},
                {"link_gb_per_s", {{"upload", link.upload / 1e9}, {"download", link.download / 1e9}}},
                {"cases", cases}});
}

}  // namespace pelwave::cli
