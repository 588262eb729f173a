#include <algorithm>

#include "engine.hpp"
#include "timing.hpp"

namespace real_work {

using namespace pelwave;

namespace {

// Keeping every timed result would time the pinning of memory. So these two keep a few, and check all of a second run.

double encode_submit_rate(const Bench& bench, const EncodeOptions& encoding, const std::vector<HostView>& pictures,
                          FileCheck& check) {
    Encoder encoder(bench.device, encoding);
    const auto submit = [&](std::size_t index) { return encoder.submit(pictures[index]); };
    std::pair<std::size_t, Codestream> last;
    const auto keep = [&](std::size_t index, std::future<Codestream>& file) { last = {index, file.get()}; };
    const std::size_t window = std::min(submit_window, pictures.size());
    submit_rate(pictures.size(), window, bench.options.seconds / 3, submit, keep);
    const double rate = submit_rate(pictures.size(), window, bench.options.seconds, submit, keep);
    check(last.first, last.second.bytes());
    submit_rate(pictures.size(), window, 0, submit,
                [&](std::size_t index, std::future<Codestream>& file) { check(index, file.get().bytes()); });
    return rate;
}

double encode_threads_rate(const Bench& bench, const EncodeOptions& encoding, const std::vector<HostView>& pictures,
                           FileCheck& check) {
    Encoder encoder(bench.device, encoding);
    std::vector<std::pair<std::size_t, Codestream>> last(thread_count);
    const auto encode = [&](std::size_t thread, std::size_t round) {
        const std::size_t index = item_of(thread, round, pictures.size());
        last[thread] = {index, encoder.encode(pictures[index])};
    };
    const double rate = threads_rate(thread_count, bench.options.seconds, encode);
    for (const auto& [index, file] : last) check(index, file.bytes());
    threads_rate(thread_count, bench.options.seconds / 6, [&](std::size_t thread, std::size_t round) {
        encode(thread, round);
        check(last[thread].first, last[thread].second.bytes());
    });
    return rate;
}

void add_encoding_cells(Bench& bench, const FileKind& kind, Cells& cells) {
    const std::vector<HostImage>& sources = bench.corpus.variants(kind).sources;
    const Shape& shape = sources.front().shape();
    const std::size_t count = encode_batch_length(bench, shape, kind.encoding);
    const Copies ordinary(bench.device, Memory::ordinary, sources, count);
    const Copies pinned(bench.device, Memory::pinned, sources, count);
    const std::vector<HostView> pictures = ordinary.views(shape);
    FileCheck check = encoding_check(bench.device, sources, kind.encoding);

    const double engine = encode_batch_rate(bench, at_engine_depth(kind.encoding), pinned.views(shape), check);
    cells.push_back(format_rate(engine));
    const double copy = pinned.copy_rate(ordinary, bench.options.seconds);
    cells.push_back(format_rate(copy));
    const double batch = encode_batch_rate(bench, kind.encoding, pictures, check);
    cells.push_back(format_rate(batch));
    cells.push_back(bench.report.judge_share(batch / std::min(engine, copy), must_reach::batch_share));
    const double submit = encode_submit_rate(bench, kind.encoding, pictures, check);
    cells.push_back(format_rate(submit));
    cells.push_back(kind.is_small ? bench.report.judge_share(submit / engine, must_reach::submit_share)
                                  : format_share(submit / engine));
    cells.push_back(format_ms(lone_encode_seconds(bench, kind)));
    cells.push_back(format_rate(encode_threads_rate(bench, kind.encoding, pictures, check)));
}

}  // namespace

void time_encoding(Bench& bench) {
    bench.report.start_table("Encoding from memory, pictures a second",
                             "The engine is `encode_batch` from pinned pixels with 12 groups in flight. The rest have "
                             "the default number in\n"
                             "flight and ordinary memory. \"Copy\" is 16 threads that copy the pixels. Only small "
                             "pictures have a target for "
                             "`submit`.",
                             {"file", "engine", "copy", "batch", "of the lower (80%)", "submit", "of the engine (60%)",
                              "one call, ms", "16 threads"});
    for (const FileKind& kind : bench.corpus.kinds()) {
        if (!(kind.is_small || kind.name == "ht-hd.j2c") || !bench.options.selects(kind.name)) continue;
        bench.report.add_row(kind.name, [&](Cells& cells) { add_encoding_cells(bench, kind, cells); });
    }
}

}  // namespace real_work
