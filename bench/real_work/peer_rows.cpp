#include <cmath>

#include <fmt/core.h>

#include "bench.hpp"
#include "peer.hpp"

namespace real_work {

using namespace pelwave;

namespace {

constexpr double peer_q_factor = 85;

/// The codestream ends or starts in pinned memory, and each thread decodes its own.
void print_peer_mode(const Options& options, const HostImage& picture, std::optional<double> q_factor) {
    std::vector<std::unique_ptr<PeerEncoder>> encoders;
    std::vector<std::unique_ptr<PeerDecoder>> decoders;
    std::vector<ByteSpan> files;
    for (std::size_t thread = 0; thread < thread_count; ++thread) {
        encoders.push_back(
            make_peer_encoder(picture, options.coder == "ht" ? BlockCoder::ht : BlockCoder::mq, q_factor));
        decoders.push_back(make_peer_decoder(picture.shape()));
        files.push_back(encoders.back()->encode(Pixels::on_host));
        decoders.back()->decode(files.back(), Pixels::on_host);
    }
    const double quality = psnr(decoders.front()->pixels(), picture.view());
    require(q_factor || std::isinf(quality), "nvJPEG2000's lossless round trip differs");

    const auto print_row = [&](const char* work, Pixels place, const std::function<void(std::size_t)>& call) {
        const double latency = 1 / call_rate(options.seconds, [&] { call(0); });
        const double rate = best_peer_rate(options.seconds, [&](std::size_t thread, std::size_t) { call(thread); });
        print_line(fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t{:.3f}\t{:.0f}", peer_version(),
                               q_factor ? "lossy" : "lossless", files.front().size(),
                               q_factor ? fmt::format("{:.2f}", quality) : "exact", work,
                               place == Pixels::on_host ? "host" : "device", 1e3 * latency, rate));
    };
    for (const Pixels place : {Pixels::on_device, Pixels::on_host})
        print_row("encode", place, [&](std::size_t thread) { files[thread] = encoders[thread]->encode(place); });
    for (const Pixels place : {Pixels::on_device, Pixels::on_host})
        print_row("decode", place, [&](std::size_t thread) { decoders[thread]->decode(files[thread], place); });
    for_each_index(thread_count, [&](std::size_t, std::size_t thread) {
        require(psnr(decoders[thread]->pixels(), picture.view()) >= quality - 0.01,
                "nvJPEG2000's timed results are worse than its first");
    });
}

}  // namespace

void print_peer_rows(const Options& options) {
    const HostImage picture = read_picture(FileSource(options.peer_picture)).pixels;
    peer_version();
    print_line("version\tmode\tbytes\tpsnr\twork\tpixels\tlatency_ms\tframes_per_s");
    print_peer_mode(options, picture, std::nullopt);
    print_peer_mode(options, picture, peer_q_factor);
}

}  // namespace real_work
