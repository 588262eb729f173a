#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "command.hpp"
#include "engine.hpp"
#include "folder_timer.hpp"
#include "timing.hpp"

namespace real_work {

using namespace pelwave;

namespace {

enum class Engine { decode_to_device, decode_to_host, encode_from_host };

struct FolderRow {
    std::string name;
    std::string kind;
    std::size_t count;
    FolderJob job;
    Engine engine;
    /// The pictures are the kind's as 8-bit sRGB, and any encoding of them is lossless HT.
    bool is_srgb = false;
};

std::vector<FolderRow> folder_rows() {
    const std::string slice = "mr-slice.j2k";
    const std::string ht_slice = "ht-mr-slice.j2c";
    const std::string dci = "dci-2k.j2c";
    const std::string uhd = "ht-uhd-lossless.j2c";
    const std::vector<std::string> srgb{"--srgb"};
    const std::vector<std::string> cinema{"--profile", "dci-2k"};
    using enum Engine;
    return {{slice + " to PGM", slice, 5000, {"decode", "j2k", "pgm"}, decode_to_device},
            {slice + " transcoded to HT", slice, 5000, {"transcode", "j2k", "jph"}, decode_to_device},
            {ht_slice + " to PGM", ht_slice, 5000, {"decode", "j2c", "pgm"}, decode_to_device},
            {dci + " to sRGB PPM", dci, 240, {"decode", "j2c", "ppm", srgb}, decode_to_device, true},
            {dci + " to sRGB PNG", dci, 240, {"decode", "j2c", "png", srgb}, decode_to_device, true},
            {uhd + " to PPM", uhd, 200, {"decode", "j2c", "ppm"}, decode_to_host},
            {uhd + " to TIFF", uhd, 200, {"decode", "j2c", "tif"}, decode_to_host},
            {"PGM to " + slice, slice, 5000, {"encode", "pgm", "j2k", {"--order", "LRCP"}}, encode_from_host},
            {"PGM to " + ht_slice, ht_slice, 5000, {"encode", "pgm", "jph"}, encode_from_host},
            {"PPM to " + dci, dci, 240, {"encode", "ppm", "j2c", cinema}, encode_from_host},
            {"PPM to " + uhd, uhd, 200, {"encode", "ppm", "jph"}, encode_from_host},
            {"TIFF to " + uhd, uhd, 200, {"encode", "tif", "jph"}, encode_from_host},
            {"PNG of " + dci + " to lossless HT", dci, 240, {"encode", "png", "jph"}, encode_from_host, true}};
}

/// What a row's picture files hold, be they its inputs or its outputs.
std::vector<HostImage> pictures_of(const Bench& bench, const FolderRow& row, const Variants& variants) {
    if (!row.is_srgb) return row.job.verb == "encode" ? variants.sources : variants.decoded;
    Decoder decoder(bench.device, {.colours = Colours::srgb});
    std::vector<HostImage> pictures;
    pictures.reserve(variants.files.size());
    for (const Buffer& file : variants.files) pictures.push_back(download(decoder.decode(ByteSpan(file))));
    return pictures;
}

std::vector<Buffer> picture_files(const std::vector<HostImage>& pictures, const std::string& extension) {
    std::vector<Buffer> files(pictures.size());
    for_each_index(files.size(), [&](std::size_t, std::size_t index) {
        files[index] = picture_file(pictures[index].view(), picture_form("picture." + extension));
    });
    return files;
}

/// Files a second without start-up. It is NaN if the folder took no longer than one file.
double rate_after_start_up(const CommandTimes& times) {
    return times.all > times.one ? static_cast<double>(times.output_sizes.size() - 1) / (times.all - times.one) : NAN;
}

std::string format_folder_rate(const CommandTimes& times) {
    if (times.all <= times.one) return "too short to tell";
    return format_rate(rate_after_start_up(times)) +
           (times.one_spread > 0.2 * (times.all - times.one) ? " (noisy)" : "");
}

double total_bytes(const CommandTimes& times) {
    return static_cast<double>(std::accumulate(times.output_sizes.begin(), times.output_sizes.end(), std::size_t{0}));
}

/// Only the writing of PNG has its targets against an earlier build.
void add_baseline_cells(Report& report, const CommandTimes& now, const CommandTimes& before, bool is_png,
                        Cells& cells) {
    const double speed_up = rate_after_start_up(now) / rate_after_start_up(before);
    const double growth = total_bytes(now) / total_bytes(before);
    cells.push_back(format_folder_rate(before));
    if (std::isnan(speed_up)) {
        cells.emplace_back();
    } else {
        const std::string figure = format_ratio(speed_up);
        cells.push_back(is_png ? report.judge(figure, speed_up >= must_reach::png_speed_up) : figure);
    }
    cells.push_back(is_png ? report.judge(format_ratio(growth), growth <= must_reach::png_growth)
                           : format_ratio(growth));
}

/// Rows that differ only in the format of their picture files share an engine.
using EngineRates = std::map<std::tuple<std::string, Engine, bool>, double>;

void add_folder_cells(Bench& bench, const FolderRow& row, EngineRates& engines, Cells& cells) {
    const Options& options = bench.options;
    const double wanted = options.scale * static_cast<double>(options.small ? row.count / 50 + 8 : row.count);
    const std::size_t count = std::max<std::size_t>(2, std::lround(wanted));
    cells.push_back(std::to_string(count));
    const FileKind& kind = bench.corpus.kind(row.kind);
    const Variants& variants = bench.corpus.variants(kind);
    const std::vector<HostImage> pictures = pictures_of(bench, row, variants);
    const bool encodes = row.job.verb == "encode";
    const bool writes_png = row.job.to == "png";
    const EncodeOptions encoding = row.is_srgb ? EncodeOptions{} : kind.encoding;

    double& engine = engines[{row.kind, row.engine, row.is_srgb}];
    if (engine == 0) {
        engine = encodes                                ? encode_engine_from_host(bench, pictures, encoding)
                 : row.engine == Engine::decode_to_host ? decode_engine_to_host(bench, variants)
                                                        : decode_engine_to_device(bench, variants);
    }
    FileCheck check = encodes                    ? encoding_check(bench.device, pictures, encoding)
                      : row.job.verb == "decode" ? picture_check(pictures)
                                                 : lossless_check(bench.device, pictures, BlockCoder::ht);

    // The command must fail rather than time another device.
    FolderJob job = row.job;
    job.flags.insert(job.flags.end(), {"--device", bench.device.info().name});

    const DeferredSignals signals;
    const FolderTimer timer(options.scratch, job, encodes ? picture_files(pictures, row.job.from) : variants.files,
                            count);
    const CommandTimes times = timer.time(options.command, options.runs, check);
    cells.insert(cells.end(),
                 {fmt::format("{:.3f}", times.all), fmt::format("{:.3f}", times.one), format_folder_rate(times)});
    std::vector<double> alone(options.runs);
    std::ranges::generate(alone, [&] { return timer.files_alone(times.output_sizes); });
    const double files_alone = static_cast<double>(count) / median(alone);
    cells.insert(cells.end(), {format_rate(files_alone), format_rate(engine)});
    const double share = rate_after_start_up(times) / std::min(engine, files_alone);
    if (std::isnan(share)) {
        cells.emplace_back();
    } else {
        cells.push_back(writes_png ? format_share(share) : bench.report.judge_share(share, must_reach::folder_share));
    }
    if (options.baseline.empty()) return;
    // The baseline may write other bytes, and each of its files would then be decoded.
    check.forget();
    add_baseline_cells(bench.report, times, timer.time(options.baseline, 1, check), writes_png, cells);
}

}  // namespace

void time_folders(Bench& bench) {
    Cells header{"command", "files", "seconds", "one file", "files/s", "files alone", "engine", "of the lower (50%)"};
    if (!bench.options.baseline.empty())
        header.insert(header.end(), {"baseline", "ratio (PNG: 4x)", "size (PNG: at most 1.1x)"});
    bench.report.start_table(
        "Folders in " + bench.options.scratch.string(),
        "Files a second leave out start-up, which is the time of the same command on one file. \"Noisy\" means that "
        "this\n"
        "varied by over a fifth of the rest: raise --scale. \"Files alone\" is 16 threads that read and write as many\n"
        "bytes, by temporary name and rename. The engine encodes from pinned memory and decodes UHD to it; other "
        "pixels\n"
        "stay on the device, and a transcode is held against the decode. Writing PNG has its targets against "
        "--baseline.",
        header);
    EngineRates engines;
    for (const FolderRow& row : folder_rows()) {
        if (!bench.options.selects(row.name)) continue;
        bench.report.add_row(row.name, [&](Cells& cells) { add_folder_cells(bench, row, engines, cells); });
    }
}

}  // namespace real_work
