#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include <nlohmann/json.hpp>

#include "bench.hpp"
#include "difference.hpp"
#include "measure.hpp"

namespace pelwave::cli {

namespace {

/// A batch has each copy so many times.
constexpr std::size_t rounds_in_batch = 3;

/// Enough for two full groups of UHD frames in each slot, so that the device never waits for the host.
constexpr std::size_t futures_per_slot = 8;

/// What a common card has to spare.
constexpr std::uint64_t small_budget = 768'000'000;

template <typename Item, typename Copy>
std::vector<Item> batch_of(const std::vector<Copy>& copies) {
    std::vector<Item> batch;
    for (std::size_t round = 0; round < rounds_in_batch; ++round)
        batch.insert(batch.end(), copies.begin(), copies.end());
    return batch;
}

/// Of the memory that is taken after it was made: the most on the device, and what is still held on the host.
class MemoryGauge {
public:
    explicit MemoryGauge(Device device) : device_(std::move(device)) {}

    [[nodiscard]] Json megabytes() const {
        const auto most = static_cast<double>(std::max(most_.load(), device_.memory_use().in_use) - device_before_);
        return {{"device", most / 1e6}, {"host", (held_on_host() - host_before_) / 1e6}};
    }

private:
    [[nodiscard]] double held_on_host() const {
        const auto heap = mallinfo2();
        return static_cast<double>(device_.memory_use().pinned + heap.uordblks + heap.hblkhd);
    }

    Device device_;
    std::uint64_t device_before_ = device_.memory_use().in_use;
    double host_before_ = held_on_host();
    std::atomic<std::uint64_t> most_ = device_before_;
    /// Groups borrow some of their memory for a part of their time.
    std::jthread watcher_{[this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
            most_ = std::max(most_.load(), device_.memory_use().in_use);
    }};
};

/// One picture with one set of options.
class Case {
public:
    Case(const Copies& copies, const HostImage& picture, const EncodeOptions& options, double seconds)
        : device_(copies.on_device[0].device()),
          copies_(copies),
          picture_(picture),
          options_(options),
          seconds_(seconds) {
        copies.fill(picture);
        expected_file_ = Encoder(device_, options).encode(picture.view());
        expected_ = download(Decoder(device_).decode(expected_file_.bytes()));
        error_ = difference(picture.view(), expected_.view());
        require(options.step || options.bytes || error_.peak == 0, "the lossless round trip differs");
    }

    Json run() {
        Json report{{"mode", options_.bytes  ? "target"
                             : options_.step ? "lossy"
                                             : "lossless"},
                    {"step", options_.step ? Json(*options_.step) : Json()},
                    {"bytes", expected_file_.size()},
                    {"pixel_bytes", expected_.bytes().size()},
                    {"psnr", error_.peak == 0 ? Json() : Json(error_.psnr)}};
        report["encode"] = {{"device", time_encoding<Image>(copies_.on_device)},
                            {"host", time_encoding<HostView>(copies_.on_host)},
                            {"stages_ms", json_of(Encoder(device_, options_).profile(copies_.on_device[0]))}};
        if (options_.bytes) return report;
        // Decoding overwrites the copies, so it comes last.
        const std::vector<Codestream> coded = Encoder(device_, options_).encode_batch(copies_.on_device);
        std::vector<ByteSpan> files(coded.size());
        std::ranges::transform(coded, files.begin(), &Codestream::bytes);
        report["decode"] = {{"device", time_decoding(files, copies_.on_device)},
                            {"host", time_decoding(files, copies_.on_host)},
                            {"stages_ms", json_of(Decoder(device_).profile(files[0]))}};
        time_small_budget(report);
        return report;
    }

private:
    static void require(bool condition, const std::string& failure) {
        if (!condition) throw Error(ErrorKind::device, "the benchmark's check failed: " + failure);
    }

    void check_file(const Codestream& file) const {
        require(std::ranges::equal(file.bytes(), expected_file_.bytes()), "frames encode differently");
    }

    template <typename Target, typename DecodeAll>
    void check_decoding(const std::vector<Target>& targets, const DecodeAll& decode_all) const {
        const HostImage blank(expected_.shape());
        std::ranges::fill(blank.bytes(), std::byte{5});
        copies_.fill(blank);
        decode_all();
        require(copies_.equal(targets, expected_), "frames decode differently");
    }

    static Json json_of(const std::vector<StageTime>& stages) {
        Json report;
        for (const StageTime& stage : stages) report[stage.name] = 1e3 * stage.seconds;
        return report;
    }

    /// Each of the three ways gets a coder of its own. `submit` and `batch` check their results and give a rate.
    template <typename MakeCoder, typename One, typename Submit, typename Batch>
    Json time_ways(const MakeCoder& make_coder, const One& one, const Submit& submit, const Batch& batch) const {
        const int depth = options_.frames_in_flight;
        const auto measured = [&](const char* figure, const auto& figure_with) {
            const MemoryGauge gauge(device_);
            auto coder = make_coder();
            const double value = figure_with(coder);
            return Json{{figure, value}, {"frames_in_flight", depth}, {"memory_mb", gauge.megabytes()}};
        };
        const auto latency = [&](auto& coder) { return 1e3 * mean_seconds(seconds_, [&] { one(coder); }); };
        Json report{{"submit", measured("frames_per_s", submit)},
                    {"batch", measured("frames_per_s", batch)},
                    {"one", measured("latency_ms", latency)}};
        report["submit"]["futures"] = futures();
        report["batch"]["frames_in_batch"] = batch_length();
        return report;
    }

    /// The better of batches and futures with a small budget, which the pictures do not count against.
    void time_small_budget(Json& report) const {
        if (device_.is_host()) return;
        const Device small = Device::adopt(device_.context(), device_.queue(),
                                           {.memory_budget = small_budget, .pool_bytes = bench_pool_bytes});
        const std::vector<Image> pictures = batch_of<Image>(copies_.lent_to(small));
        if (pictures.empty()) return;
        // Decoding has overwritten them.
        copies_.fill(picture_);
        const auto time = [&](const char* work, auto coder, const auto& batch, const auto& submit) {
            const MemoryGauge gauge(small);
            const double in_batches = batch_rate([&] { batch(coder); });
            const double by_futures =
                frames_per_second(seconds_, futures(), [&](std::size_t lane) { return submit(coder, lane); });
            report[work]["device"]["small_budget"] = {{"frames_per_s", std::max(in_batches, by_futures)},
                                                      {"budget_mb", small_budget / 1'000'000},
                                                      {"memory_mb", gauge.megabytes()}};
        };
        time(
            "encode", Encoder(small, options_), [&](Encoder& encoder) { encoder.encode_batch(pictures); },
            [&](Encoder& encoder, std::size_t lane) { return encoder.submit(pictures[lane]); });
        // Each device knows only the memory that it has pinned itself.
        const std::vector<Codestream> coded = Encoder(small, options_).encode_batch(pictures);
        for (const Codestream& file : coded) check_file(file);
        std::vector<ByteSpan> files(coded.size());
        std::ranges::transform(coded, files.begin(), &Codestream::bytes);
        check_decoding(copies_.on_device, [&] {
            time(
                "decode", Decoder(small), [&](Decoder& decoder) { decoder.decode_batch(files, pictures); },
                [&](Decoder& decoder, std::size_t lane) { return decoder.submit(files[lane], pictures[lane]); });
        });
    }

    [[nodiscard]] std::size_t batch_length() const { return rounds_in_batch * copies_.count(); }
    [[nodiscard]] std::size_t futures() const {
        return std::min(futures_per_slot * options_.frames_in_flight, batch_length());
    }

    template <typename Work>
    double batch_rate(Work&& work) const {
        return static_cast<double>(batch_length()) / mean_seconds(seconds_, work);
    }

    template <typename Picture, typename Copy>
    Json time_encoding(const std::vector<Copy>& pixels) const {
        const std::vector<Picture> pictures = batch_of<Picture>(pixels);
        const auto submit = [&](Encoder& encoder) {
            const auto start = [&](std::size_t lane) { return encoder.submit(pictures[lane]); };
            for (auto& frame : start_all(futures(), start)) check_file(frame.get());
            return frames_per_second(seconds_, futures(), start);
        };
        const auto batch = [&](Encoder& encoder) {
            for (const Codestream& file : encoder.encode_batch(pictures)) check_file(file);
            return batch_rate([&] { encoder.encode_batch(pictures); });
        };
        return time_ways([&] { return Encoder(device_, options_); },
                         [&](Encoder& encoder) { encoder.encode(pixels[0]); }, submit, batch);
    }

    template <typename Target>
    Json time_decoding(const std::vector<ByteSpan>& files, const std::vector<Target>& targets) const {
        const std::vector<ByteSpan> all = batch_of<ByteSpan>(files);
        const std::vector<Target> into = batch_of<Target>(targets);
        const auto submit = [&](Decoder& decoder) {
            const auto start = [&](std::size_t lane) { return decoder.submit(all[lane], into[lane]); };
            check_decoding(targets,
                           [&] { std::ranges::for_each(start_all(files.size(), start), &std::future<void>::get); });
            return frames_per_second(seconds_, futures(), start);
        };
        const auto batch = [&](Decoder& decoder) {
            const auto decode = [&] { decoder.decode_batch(all, into); };
            check_decoding(targets, decode);
            return batch_rate(decode);
        };
        return time_ways([&] { return Decoder(device_); },
                         [&](Decoder& decoder) { decoder.decode(files[0], targets[0]); }, submit, batch);
    }

    Device device_;
    const Copies& copies_;
    const HostImage& picture_;
    EncodeOptions options_;
    double seconds_;
    Codestream expected_file_;
    HostImage expected_{Shape{}};
    Difference error_;
};

}  // namespace

Json time_case(const Copies& copies, const HostImage& picture, const EncodeOptions& options, double seconds) {
    return Case(copies, picture, options, seconds).run();
}

}  // namespace pelwave::cli
