// Usage: soak [SECONDS [THREADS]]
// Threads share a few encoders and decoders, and give them pictures of random sizes in every way that they take them.
// It fails if any result is wrong, if the memory in use still grows after the start, or if any is held at the end.
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstring>
#include <fstream>
#include <random>
#include <thread>

#include <fmt/core.h>

#include <pelwave/pelwave.hpp>

namespace {

using namespace pelwave;
using Random = std::mt19937_64;

constexpr std::size_t longest_side = 4096;
constexpr std::size_t most_job_pixels = std::size_t{1} << 24;
/// As a fraction of the samples' range.
constexpr double lossy_step = 0.004;
/// Blue's error has a deviation of up to 1.2 steps, and billions of samples reach over six deviations.
constexpr double lossy_tolerance = 10 * lossy_step;
/// These build the kernels and bring the buffers to their usual sizes, which takes a CPU minutes.
constexpr std::uint64_t warm_up_frames = 5000;
constexpr int reports = 12;
constexpr int looks_per_report = 50;
constexpr double most_growth = 1.1;
constexpr double most_growth_of_peak = 1.3;

void require(bool condition, const std::string& failure) {
    if (!condition) throw std::runtime_error(failure);
}

std::size_t below(Random& random, std::size_t count) {
    return random() % count;
}

/// Ramps with patches of noise of every strength, so that code blocks range from empty to full.
template <typename Sample>
HostImage draw_master(const Device& device, const Format& format, Random& random) {
    HostImage master(device, {{longest_side, longest_side}, format});
    const auto channels = static_cast<std::size_t>(format.channels());
    for (std::size_t y = 0; y < longest_side; ++y) {
        auto* row = reinterpret_cast<Sample*>(master.view().row(y));
        for (std::size_t i = 0; i < longest_side * channels; ++i) {
            const std::size_t x = i / channels;
            const std::size_t noise = below(random, std::size_t{1} << (x / 200 + y / 150) % format.bits());
            row[i] = static_cast<Sample>((((x + y * (i % channels + 1)) << format.bits() >> 12) + noise) &
                                         static_cast<std::size_t>(format.maximum()));
        }
    }
    return master;
}

template <typename Sample>
int largest_error(const HostView& one, const HostView& other) {
    int largest = 0;
    for (std::size_t y = 0; y < one.shape().extent.height; ++y) {
        const auto* first = reinterpret_cast<const Sample*>(one.row(y));
        const auto* second = reinterpret_cast<const Sample*>(other.row(y));
        for (std::size_t i = 0; i < one.shape().row_bytes() / sizeof(Sample); ++i)
            largest = std::max(largest, std::abs(first[i] - second[i]));
    }
    return largest;
}

enum class Way : std::uint8_t { one_by_one, submitted, batch, requests };

struct Coders {
    Coders(const Device& device, const EncodeOptions& options)
        : is_lossy(options.step), encoder(device, options), decoder(device) {}

    template <typename Picture>
    std::vector<Codestream> encode(const std::vector<Picture>& pictures, Way way) {
        if (way == Way::batch) return encoder.encode_batch(pictures);
        if (way == Way::requests) return encode_requests(pictures);
        std::vector<Codestream> files;
        std::vector<std::future<Codestream>> started;
        for (const Picture& picture : pictures) {
            if (way == Way::submitted) started.push_back(encoder.submit(picture));
            if (way == Way::one_by_one) files.push_back(encoder.encode(picture));
        }
        std::ranges::transform(started, std::back_inserter(files), &std::future<Codestream>::get);
        return files;
    }

    template <typename Target>
    void decode(const std::vector<Codestream>& coded, const std::vector<Target>& targets, Way way) {
        std::vector<ByteSpan> files(coded.size());
        std::ranges::transform(coded, files.begin(), &Codestream::bytes);
        if (way == Way::batch) return decoder.decode_batch(files, targets);
        if (way == Way::requests) return decode_halves(files, targets);
        std::vector<std::future<void>> started;
        for (std::size_t i = 0; i < files.size(); ++i) {
            if (way == Way::submitted) started.push_back(decoder.submit(files[i], targets[i]));
            if (way == Way::one_by_one) decoder.decode(files[i], targets[i]);
        }
        std::ranges::for_each(started, &std::future<void>::get);
    }

    template <typename Picture>
    std::vector<Codestream> encode_requests(const std::vector<Picture>& pictures) {
        std::vector<EncodeRequest> requests;
        requests.reserve(pictures.size());
        for (const Picture& picture : pictures) requests.push_back({Frame{{picture}}});
        std::vector<Codestream> files;
        for (const EncodeResult& result : encoder.run_batch(requests)) {
            result.throw_if_failed();
            files.push_back(result.codestream);
        }
        return files;
    }

    /// As two regions of a reader each, in a batch with a request that must fail alone.
    template <typename Target>
    void decode_halves(const std::vector<ByteSpan>& files, const std::vector<Target>& targets) {
        std::vector<DecodeRequest> requests;
        requests.push_back({Reader(files[0]), Selection{.region = Box{longest_side, 0, 1, 1}}});
        for (std::size_t i = 0; i < files.size(); ++i) {
            const Reader reader(files[i]);
            const Extent& extent = targets[i].shape().extent;
            const std::size_t left = extent.width / 2;
            for (const Box& half : {Box{0, 0, left, extent.height}, Box{left, 0, extent.width - left, extent.height}})
                if (half.width > 0) requests.push_back({reader, Selection{.region = half}, targets[i].crop(half)});
        }
        const std::vector<DecodeResult> results = decoder.run_batch(requests);
        require(results[0].error.has_value(), "a region outside the picture was decoded");
        std::for_each(results.begin() + 1, results.end(), std::mem_fn(&DecodeResult::throw_if_failed));
    }

    bool is_lossy;
    Encoder encoder;
    Decoder decoder;
};

class Soak {
public:
    explicit Soak(const Device& device) : device_(device) {
        Random random(0);
        masters_ = {draw_master<std::uint8_t>(device, Format::integer(8, false, 3), random),
                    draw_master<std::uint8_t>(device, Format::integer(8), random),
                    draw_master<std::uint16_t>(device, Format::integer(12, false, 3), random),
                    draw_master<std::uint16_t>(device, Format::integer(16), random)};
        for (const BlockCoder coder : {BlockCoder::ht, BlockCoder::mq}) {
            coders_.emplace_back(device, EncodeOptions{.coder = coder});
            coders_.emplace_back(device, EncodeOptions{.coder = coder, .step = lossy_step});
        }
    }

    /// Encodes, decodes and checks some pictures of one shape, and returns them.
    std::vector<HostView> do_job(Random& random) {
        std::vector<HostView> pictures = pick_pictures(random);
        Coders& coders = coders_[below(random, coders_.size())];
        const auto any_way = [&] { return static_cast<Way>(below(random, 4)); };
        const auto heads = [&] { return below(random, 2) == 0; };
        const Shape& shape = pictures[0].shape();

        std::vector<Image> images;
        const bool starts_on_device = heads();
        if (starts_on_device)
            for (const HostView& picture : pictures) images.push_back(upload(device_, picture));
        const auto files = starts_on_device ? coders.encode(images, any_way()) : coders.encode(pictures, any_way());

        std::vector<HostImage> results;
        const bool is_pinned = heads();
        while (results.size() < files.size())
            results.push_back(is_pinned ? HostImage(device_, shape) : HostImage(shape));
        std::vector<WritableView> views;
        std::ranges::transform(results, std::back_inserter(views), &HostImage::view);
        if (heads()) {
            coders.decode(files, views, any_way());
        } else {
            std::vector<Image> targets;
            while (targets.size() < files.size()) targets.emplace_back(device_, shape);
            coders.decode(files, targets, any_way());
            for (std::size_t i = 0; i < files.size(); ++i) download(targets[i], views[i]);
        }

        const double tolerance = coders.is_lossy ? lossy_tolerance * static_cast<double>(shape.format.maximum()) : 0;
        const auto error_of = shape.format.bits() > 8 ? largest_error<std::uint16_t> : largest_error<std::uint8_t>;
        for (std::size_t i = 0; i < files.size(); ++i) {
            const int error = error_of(pictures[i], views[i]);
            require(error <= tolerance, fmt::format("a sample is off by {} in {}", error, to_string(shape)));
        }
        return pictures;
    }

private:
    std::vector<HostView> pick_pictures(Random& random) const {
        // Each doubling of a side is as likely as the next, but half of all sides are long ones.
        const auto any_side = [&] { return 1 + below(random, longest_side >> below(random, 2) * below(random, 12)); };
        const HostImage& master = masters_[below(random, masters_.size())];
        const Extent extent{any_side(), any_side()};
        const std::size_t count = 1 + below(random, std::min<std::size_t>(most_job_pixels / extent.pixels(), 48));
        std::vector<HostView> pictures;
        while (pictures.size() < count) {
            const Point corner{below(random, longest_side - extent.width + 1),
                               below(random, longest_side - extent.height + 1)};
            pictures.push_back(master.view().crop(Box::at(corner, extent)));
        }
        return pictures;
    }

    Device device_;
    std::vector<HostImage> masters_;
    std::vector<Coders> coders_;
};

/// A device keeps the block coders' tables from their first use on.
std::uint64_t bytes_of_tables(const Device& device) {
    const std::vector<std::uint8_t> pixels(64, 99);
    const HostView picture(std::as_bytes(std::span(pixels)), {{8, 8}});
    for (const BlockCoder coder : {BlockCoder::ht, BlockCoder::mq})
        Decoder(device).decode(Encoder(device, {.coder = coder}).encode(picture).bytes());
    return device.memory_use().in_use;
}

struct Megabytes {
    double resident = 0;
    double device = 0;
};

Megabytes memory_now(const Device& device) {
    // Else the pages that malloc keeps after they are freed would count.
    malloc_trim(0);
    double pages = 0;
    double resident_pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> resident_pages;
    return {resident_pages * getpagesize() / 1e6, static_cast<double>(device.memory_use().in_use) / 1e6};
}

/// A peak is set whenever large jobs happen to meet, so it may grow by more than a mean.
Megabytes peak_of(std::span<const Megabytes> looks) {
    return {std::ranges::max(looks, {}, &Megabytes::resident).resident,
            std::ranges::max(looks, {}, &Megabytes::device).device};
}

Megabytes mean_of(std::span<const Megabytes> looks) {
    Megabytes mean;
    for (const Megabytes& look : looks) {
        mean.resident += look.resident / static_cast<double>(looks.size());
        mean.device += look.device / static_cast<double>(looks.size());
    }
    return mean;
}

/// Returns the memory in use at even steps of time.
std::vector<Megabytes> soak_for(const Device& device, double seconds, std::size_t threads) {
    Soak soak(device);
    std::atomic<std::uint64_t> frames = 0;
    std::atomic<std::uint64_t> pixels = 0;
    std::atomic<bool> goes_on = true;
    const auto work = [&](std::size_t seed) {
        try {
            for (Random random(seed); goes_on;) {
                const std::vector<HostView> done = soak.do_job(random);
                frames += done.size();
                pixels += done.size() * done[0].shape().extent.pixels();
            }
        } catch (...) {
            goes_on = false;
            throw;
        }
    };
    std::vector<std::future<void>> workers;
    while (workers.size() < threads) workers.push_back(std::async(std::launch::async, work, workers.size() + 1));
    while (goes_on && frames < warm_up_frames) std::this_thread::sleep_for(std::chrono::milliseconds(100));

    fmt::print("| seconds | frames | gigapixels | resident, MB | in use on the device, MB | most held there, MB |\n");
    fmt::print("|---|---|---|---|---|---|\n");
    const std::chrono::duration<double> pause(seconds / (reports * looks_per_report));
    std::vector<Megabytes> looks;
    for (int report = 1; report <= reports && goes_on; ++report) {
        for (int look = 0; look < looks_per_report; ++look) {
            std::this_thread::sleep_for(pause);
            looks.push_back(memory_now(device));
        }
        const Megabytes mean = mean_of(std::span(looks).last(looks_per_report));
        fmt::print("| {:.0f} | {} | {:.1f} | {:.0f} | {:.0f} | {:.0f} |\n", seconds * report / reports, frames.load(),
                   static_cast<double>(pixels) / 1e9, mean.resident, mean.device,
                   static_cast<double>(device.memory_use().most_held) / 1e6);
        std::fflush(stdout);
    }
    goes_on = false;
    std::ranges::for_each(workers, &std::future<void>::get);
    return looks;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const Device device = Device::best();
        const std::uint64_t tables = bytes_of_tables(device);
        const std::vector<Megabytes> looks =
            soak_for(device, argc > 1 ? std::stod(argv[1]) : 300, argc > 2 ? std::stoul(argv[2]) : 6);
        // In the first sixth a fast device is still filling its pools.
        const Megabytes early = mean_of(std::span(looks).subspan(looks.size() / 6, looks.size() / 3));
        const Megabytes late = mean_of(std::span(looks).last(looks.size() / 3));
        fmt::print("\nResident memory changed by {:+.1f}%, and the device's by {:+.1f}%.\n",
                   100 * (late.resident / early.resident - 1), 100 * (late.device / early.device - 1));
        require(late.resident <= most_growth * early.resident, "the host's memory still grows");
        require(late.device <= most_growth * early.device, "the device's memory still grows");
        const Megabytes early_peak = peak_of(std::span(looks).first(looks.size() / 2));
        const Megabytes late_peak = peak_of(std::span(looks).last(looks.size() / 2));
        fmt::print("Their peaks went from {:.0f} to {:.0f} MB, and from {:.0f} to {:.0f} MB.\n", early_peak.resident,
                   late_peak.resident, early_peak.device, late_peak.device);
        require(late_peak.resident <= most_growth_of_peak * early_peak.resident, "the host's peak still grows");
        require(late_peak.device <= most_growth_of_peak * early_peak.device, "the device's peak still grows");
        const MemoryUse left = device.memory_use();
        require(
            left.in_use == tables && left.pinned == 0,
            fmt::format("{} bytes on the device and {} pinned ones were not freed", left.in_use - tables, left.pinned));
        fmt::print("Every result was right on {}, and memory stayed flat.\n", device.info().name);
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "soak: {}\n", error.what());
        return 1;
    }
}
