#include "engine.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "timing.hpp"

namespace real_work {

using namespace pelwave;

double decode_batch_rate(const Bench& bench, const DecodeOptions& decoding, const Variants& variants,
                         const Copies& files, const Targets& targets) {
    const std::vector<ByteSpan> spans = files.spans();
    Decoder decoder(bench.device, decoding);
    const double rate = call_rate(bench.options.seconds, [&] { decoder.decode_batch(spans, targets.images()); });
    targets.check_and_clear("a batch", variants.decoded);
    return rate * static_cast<double>(spans.size());
}

double encode_batch_rate(const Bench& bench, const EncodeOptions& encoding, const std::vector<HostView>& pictures,
                         FileCheck& check) {
    Encoder encoder(bench.device, encoding);
    std::vector<Codestream> files;
    const double rate = call_rate(bench.options.seconds, [&] {
        // The last results go back to the pool first, as those of a caller who is done with them would.
        files.clear();
        files = encoder.encode_batch(pictures);
    });
    require(files.size() == pictures.size(), "a batch gave too few or too many results");
    for_each_index(files.size(), [&](std::size_t, std::size_t index) { check(index, files[index].bytes()); });
    return rate * static_cast<double>(pictures.size());
}

std::size_t encode_batch_length(const Bench& bench, const Shape& shape, const EncodeOptions& encoding) {
    // Rate control is so much slower that thousands of pictures would take seconds.
    const std::size_t length = batch_length(bench, shape);
    return has_rate_control(encoding) ? std::min<std::size_t>(length, 512) : length;
}

EncodeOptions at_engine_depth(EncodeOptions encoding) {
    encoding.frames_in_flight = engine_depth;
    return encoding;
}

double decode_engine_to_device(const Bench& bench, const Variants& variants) {
    const Shape& shape = variants.decoded.front().shape();
    const std::size_t count = batch_length(bench, shape);
    return decode_batch_rate(bench, {.frames_in_flight = engine_depth}, variants,
                             Copies(bench.device, Memory::pinned, variants.files, count), Targets(bench, shape, count));
}

double decode_engine_to_host(const Bench& bench, const Variants& variants) {
    const Shape& shape = variants.decoded.front().shape();
    const std::size_t count = batch_length(bench, shape);
    const Copies files(bench.device, Memory::pinned, variants.files, count);
    const std::vector<ByteSpan> spans = files.spans();
    std::vector<HostImage> pictures;
    std::vector<WritableView> targets;
    targets.reserve(count);
    while (targets.size() < count) targets.push_back(pictures.emplace_back(bench.device, shape).view());
    // The pool may hand out memory that holds these very pictures.
    for_each_index(count,
                   [&](std::size_t, std::size_t index) { std::ranges::fill(pictures[index].bytes(), std::byte{}); });

    Decoder decoder(bench.device, {.frames_in_flight = engine_depth});
    const double rate = call_rate(bench.options.seconds, [&] { decoder.decode_batch(spans, targets); });
    for_each_index(count, [&](std::size_t, std::size_t index) {
        require(same_samples(targets[index], variants.decoded[variant_of(index, variants.decoded.size())].view()),
                fmt::format("a batch to the host: picture {} has wrong samples", index));
    });
    return rate * static_cast<double>(count);
}

double encode_engine_from_host(const Bench& bench, const std::vector<HostImage>& pictures,
                               const EncodeOptions& encoding) {
    const Shape& shape = pictures.front().shape();
    const Copies pinned(bench.device, Memory::pinned, pictures, encode_batch_length(bench, shape, encoding));
    FileCheck check = encoding_check(bench.device, pictures, encoding);
    return encode_batch_rate(bench, at_engine_depth(encoding), pinned.views(shape), check);
}

}  // namespace real_work
