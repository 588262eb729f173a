#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "engine.hpp"
#include "peer.hpp"
#include "timing.hpp"

namespace real_work {

using namespace pelwave;

namespace {

/// Two decoders of a lossy file may round differently, and reconstruct truncated passes differently.
constexpr double least_psnr_between_decoders = 45;

double decode_submit_rate(const Bench& bench, const Variants& variants, const std::vector<ByteSpan>& files,
                          const Targets& targets) {
    std::vector<char> decoded(files.size());
    Decoder decoder(bench.device);
    const auto submit = [&](std::size_t index) { return decoder.submit(files[index], targets.images()[index]); };
    const auto take = [&](std::size_t index, std::future<void>& done) {
        done.get();
        decoded[index] = 1;
    };
    const std::size_t window = std::min(submit_window, files.size());
    submit_rate(files.size(), window, bench.options.seconds / 3, submit, take);
    const double rate = submit_rate(files.size(), window, bench.options.seconds, submit, take);
    targets.check_and_clear("submit", variants.decoded, decoded);
    return rate;
}

double decode_threads_rate(const Bench& bench, const Variants& variants, const std::vector<ByteSpan>& files,
                           const Targets& targets) {
    std::vector<char> decoded(files.size());
    Decoder decoder(bench.device);
    const double rate = threads_rate(thread_count, bench.options.seconds, [&](std::size_t thread, std::size_t round) {
        const std::size_t index = item_of(thread, round, files.size());
        decoder.decode(files[index], targets.images()[index]);
        decoded[index] = 1;
    });
    targets.check_and_clear("threads", variants.decoded, decoded);
    return rate;
}

/// Adds the peer's rate, our ratio to it, and its lone call.
void add_peer_cells(Bench& bench, const Variants& variants, const std::vector<ByteSpan>& files, double our_rate,
                    Cells& cells) {
    const HostImage& expected = variants.decoded.front();
    std::vector<std::unique_ptr<PeerDecoder>> decoders;
    decoders.push_back(make_peer_decoder(expected.shape()));
    try {
        decoders.front()->decode(files.front(), Pixels::on_host);
    } catch (const PeerRefusal& refusal) {
        cells.push_back(fmt::format("refuses it ({})", refusal.what()));
        return;
    }
    const double agreement = psnr(decoders.front()->pixels(), expected.view());
    const bool is_lossless = inspect(MemorySource(files.front())).reversible;
    const bool agrees = agreement >= (is_lossless ? INFINITY : least_psnr_between_decoders);

    const double lone =
        median(time_calls(bench.options.seconds, [&] { decoders.front()->decode(files.front(), Pixels::on_device); }));
    while (decoders.size() < thread_count) decoders.push_back(make_peer_decoder(expected.shape()));
    const double rate = best_peer_rate(bench.options.seconds, [&](std::size_t thread, std::size_t round) {
        decoders[thread]->decode(files[item_of(thread, round, files.size())], Pixels::on_device);
    });
    const double ratio = our_rate / rate;
    cells.push_back(format_rate(rate) + (agrees ? "" : " DIFFERS"));
    cells.push_back(bench.report.judge(format_ratio(ratio), ratio >= must_reach::threads_to_peer));
    cells.push_back(format_ms(lone));
    if (!agrees)
        bench.report.add_failure(
            fmt::format("{}: nvJPEG2000's samples differ from ours: {:.1f} dB", cells[0], agreement));
}

void add_decoding_cells(Bench& bench, const FileKind& kind, Cells& cells) {
    const Variants& variants = bench.corpus.variants(kind);
    const Shape& shape = variants.decoded.front().shape();
    const std::size_t count = batch_length(bench, shape);
    const Copies ordinary(bench.device, Memory::ordinary, variants.files, count);
    const Copies pinned(bench.device, Memory::pinned, variants.files, count);
    const Targets targets(bench, shape, count);
    const std::vector<ByteSpan> files = ordinary.spans();
    double bytes = 0;
    for (const ByteSpan file : files) bytes += static_cast<double>(file.size());
    cells.push_back(fmt::format("{:.0f}", bytes / 1e3 / static_cast<double>(count)));

    const double engine = decode_batch_rate(bench, {.frames_in_flight = engine_depth}, variants, pinned, targets);
    cells.push_back(format_rate(engine));
    const double copy = pinned.copy_rate(ordinary, bench.options.seconds);
    cells.push_back(format_rate(copy));
    const double batch = decode_batch_rate(bench, {}, variants, ordinary, targets);
    cells.push_back(format_rate(batch));
    cells.push_back(bench.report.judge_share(batch / std::min(engine, copy), must_reach::batch_share));
    const double submit = decode_submit_rate(bench, variants, files, targets);
    cells.push_back(format_rate(submit));
    cells.push_back(kind.is_small ? bench.report.judge_share(submit / engine, must_reach::submit_share)
                                  : format_share(submit / engine));
    cells.push_back(format_ms(lone_decode_seconds(bench, kind)));
    const double threads = decode_threads_rate(bench, variants, files, targets);
    cells.push_back(format_rate(threads));
    if (bench.has_peer) add_peer_cells(bench, variants, files, threads, cells);
}

}  // namespace

void time_decoding(Bench& bench) {
    Cells header{
        "file",         "KB",        "engine", "copy", "batch", "of the lower (80%)", "submit", "of the engine (60%)",
        "one call, ms", "16 threads"};
    if (bench.has_peer) header.insert(header.end(), {"nvJPEG2000", "ratio (1.5x)", "its one call, ms"});
    bench.report.start_table(
        "Decoding from memory, pictures a second",
        "The pixels stay on the device. The engine is `decode_batch` from pinned bytes with 12 groups in flight.\n"
        "The rest have default options and ordinary memory. \"Copy\" is 16 threads that copy the files' bytes.\n"
        "nvJPEG2000 is called a picture at a time, on the best of 4, 8 and 16 threads. Targets are in brackets.",
        header);
    for (const FileKind& kind : bench.corpus.kinds()) {
        if (!bench.options.selects(kind.name)) continue;
        bench.report.add_row(kind.name, [&](Cells& cells) { add_decoding_cells(bench, kind, cells); });
    }
}

}  // namespace real_work
