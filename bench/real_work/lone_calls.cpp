#include "bench.hpp"
#include "checks.hpp"
#include "timing.hpp"

namespace real_work {

using namespace pelwave;

double lone_decode_seconds(Bench& bench, const FileKind& kind) {
    const Variants& variants = bench.corpus.variants(kind);
    const ByteSpan file = variants.files.front();
    const Image target(bench.device, variants.decoded.front().shape(), {.storage = Storage::buffer});
    fill(target, {0});
    Decoder decoder(bench.device);
    const double seconds = median(time_calls(bench.options.seconds, [&] { decoder.decode(file, target); }));
    require(same_samples(download(target).view(), variants.decoded.front().view()), "a lone call gave wrong samples");
    return seconds;
}

double lone_encode_seconds(Bench& bench, const FileKind& kind) {
    const Variants& variants = bench.corpus.variants(kind);
    const HostImage& source = variants.sources.front();
    Encoder encoder(bench.device, kind.encoding);
    Codestream file;
    const double seconds = median(time_calls(bench.options.seconds, [&] { file = encoder.encode(source.view()); }));
    encoding_check(bench.device, {source}, kind.encoding)(0, file.bytes());
    return seconds;
}

void time_lone_calls(Bench& bench) {
    bench.report.start_table("One call at a time, ms",
                             "Medians, from ordinary memory. Decoded pixels stay on the device.",
                             {"file", "decode", "encode"});
    for (const FileKind& kind : bench.corpus.kinds()) {
        if (!bench.options.selects(kind.name)) continue;
        bench.report.add_row(kind.name, [&](Cells& cells) {
            cells.push_back(format_ms(lone_decode_seconds(bench, kind)));
            cells.push_back(format_ms(lone_encode_seconds(bench, kind)));
        });
    }
}

}  // namespace real_work
