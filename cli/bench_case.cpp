#include <algorithm>
#include <cstring>

#include <nlohmann/json.hpp>

#include "bench.hpp"
#include "difference.hpp"
#include "measure.hpp"

namespace pelwave::cli {

namespace {

constexpr std::size_t largest_batched_bytes = 1 << 20;

/// Throughput is the best of these numbers of frames in flight.
std::vector<int> depths_for(const Device& device, BlockCoder coder) {
    if (device.info().kind == DeviceKind::cpu) return {2};
    return coder == BlockCoder::ht ? std::vector{4, 8, 12} : std::vector{8, 12, 16};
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
        require(options.step || options.bytes || error_.peak == 0, "the lossless round trip differs");
        for (int i = 0; i < 2 * depths_for(device, options.coder).back(); ++i) {
            const Lane lane{upload(device, picture.view()),
                            HostImage(device, picture.shape()),
                            {device.allocate_pinned(bytes.size())}};
            std::ranges::copy(picture.bytes(), lane.on_host.bytes().begin());
            std::ranges::copy(bytes.bytes(), lane.bytes.data());
            lanes_.push_back(lane);
        }
    }

    Json run() {
        Json report{{"mode", options_.bytes  ? "target"
                             : options_.step ? "lossy"
                                             : "lossless"},
                    {"step", options_.step ? Json(*options_.step) : Json()},
                    {"bytes", lanes_[0].bytes.size()},
                    {"psnr", error_.peak == 0 ? Json() : Json(error_.psnr)}};
        report["encode"] = {{"device", time_encoding([](const Lane& lane) { return lane.on_device; })},
                            {"host", time_encoding([](const Lane& lane) { return lane.on_host.view(); })},
                            {"stages_ms", json_of(Encoder(device_, options_).profile(lanes_[0].on_device))}};
        if (options_.bytes) return report;
        // Decoding overwrites the lanes' pixels, so it comes last.
        report["decode"] = {{"device", time_decoding([](const Lane& lane) { return lane.on_device; })},
                            {"host", time_decoding([](const Lane& lane) { return lane.on_host.view(); })},
                            {"stages_ms", json_of(Decoder(device_).profile(lanes_[0].bytes.bytes()))}};
        if (picture_.bytes().size() <= largest_batched_bytes) report["decode"]["batch"] = time_batches();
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
        for (const int depth : depths_for(device_, options_.coder)) best = std::max(best, {rate_at(depth), depth});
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

    /// A few threads each decode one batch after another.
    [[nodiscard]] Json time_batches() const {
        const std::size_t threads = depths_for(device_, options_.coder).front();
        std::vector<ByteSpan> files(device_.info().kind == DeviceKind::cpu ? 4 : 128);
        for (std::size_t file = 0; file < files.size(); ++file)
            files[file] = lanes_[file % lanes_.size()].bytes.bytes();
        Decoder decoder(device_);
        for (const Image& image : decoder.decode_batch(files)) {
            require(difference(expected_.view(), download(image).view()).peak == 0, "a batch decodes differently");
        }
        const auto submit = [&](std::size_t) {
            return std::async(std::launch::async, [&] { decoder.decode_batch(files); });
        };
        return {{"frames_per_s", static_cast<double>(files.size()) * frames_per_second(seconds_, threads, submit)},
                {"frames_in_batch", files.size()}};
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

}  // namespace

Json time_case(const Device& device, const HostImage& picture, const EncodeOptions& options, double seconds) {
    return Case(device, picture, options, seconds).run();
}

}  // namespace pelwave::cli
