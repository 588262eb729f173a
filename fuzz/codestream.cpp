#include <pelwave/transcode.hpp>

#include "read_codestream.hpp"

namespace {

using namespace pelwave;

struct Nowhere final : Sink {
    void write(ByteSpan /*bytes*/) override {}
};

/// Small pictures also go through the kernels. Without a pool each buffer has its exact size.
void run_kernels(ByteSpan input) {
    static const Device host = Device::host({.memory_budget = 64 << 20, .pool_bytes = 0});
    DecodeOptions options = fuzz::options_from(input.last(3));
    options.limits.samples = 1 << 16;
    const MemorySource source(input.first(input.size() - 3));
    try {
        Decoder(host, options).decode_components(source);
        Nowhere sink;
        if (input.back() % 4 == 1)
            Transcoder(host).run({Reader(source.memory(), {options.partial, options.limits}), &sink});
    } catch (const Error&) {
        return;
    }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t count) {
    if (fuzz::read_codestream({bytes, count})) run_kernels({bytes, count});
    return 0;
}
