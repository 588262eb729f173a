#include <fmt/core.h>

#include "bench.hpp"
#include "timing.hpp"

namespace real_work {

// For linking against a build that has no Reader, to compare the other sections.
#ifdef REAL_WORK_WITHOUT_WINDOWS

void time_windows(Bench&) {
    print_line("\nThe windows are left out of this build.");
}

#else

using namespace pelwave;

namespace {

std::vector<Box> random_windows(Extent picture, std::size_t side, std::size_t count) {
    require(picture.width >= side && picture.height >= side, "the picture is smaller than a window");
    std::vector<Box> windows;
    windows.reserve(count);
    for (std::size_t index = 0; index < count; ++index) {
        windows.push_back({scramble(2 * index) % (picture.width - side + 1),
                           scramble(2 * index + 1) % (picture.height - side + 1), side, side});
    }
    return windows;
}

double window_batch_seconds(const Bench& bench, const Variants& band, std::size_t side, std::size_t count) {
    const HostView whole = band.decoded.front().view();
    const std::vector<Box> windows = random_windows(whole.shape().extent, side, count);
    const Reader reader{ByteSpan(band.files.front())};
    std::vector<DecodeRequest> requests;
    requests.reserve(count);
    for (const Box& window : windows)
        requests.push_back(DecodeRequest{.reader = reader, .selection = Selection{.region = window}});

    Decoder decoder(bench.device);
    std::vector<DecodeResult> results;
    const double seconds = median(time_calls(bench.options.seconds, [&] {
        results.clear();
        results = decoder.run_batch(std::span<const DecodeRequest>(requests));
    }));
    require(results.size() == count, "the batch gave too few or too many results");
    for (std::size_t index = 0; index < count; ++index) {
        results[index].throw_if_failed();
        require(
            results[index].image && same_samples(download(*results[index].image).view(), whole.crop(windows[index])),
            fmt::format("window {} differs from the whole", index));
    }
    return seconds;
}

}  // namespace

void time_windows(Bench& bench) {
    const FileKind& kind = bench.corpus.kind("satellite-band.jp2");
    if (!bench.options.selects(kind.name)) return;
    const std::size_t side = bench.options.small ? 32 : 256;
    const std::size_t many = bench.options.small ? 50 : 1000;
    bench.report.start_table(
        "Windows of " + kind.name,
        fmt::format("Medians for a batch of random {0}x{0} windows from one `Reader`. The pixels stay on the device.",
                    side),
        {"batch", "ms", "one lone whole decode, ms", "ratio (at most 3x)"});
    double whole = 0;
    for (const std::size_t count : {many, std::size_t{10}}) {
        bench.report.add_row(fmt::format("{} windows", count), [&](Cells& cells) {
            if (whole == 0) whole = lone_decode_seconds(bench, kind);
            const double seconds = window_batch_seconds(bench, bench.corpus.variants(kind), side, count);
            const std::string ratio = format_ratio(seconds / whole);
            cells.insert(cells.end(), {format_ms(seconds), format_ms(whole)});
            cells.push_back(count == many ? bench.report.judge(ratio, seconds / whole <= must_reach::windows_to_whole)
                                          : ratio);
        });
    }
}

#endif

}  // namespace real_work
