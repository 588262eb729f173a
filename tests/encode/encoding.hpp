#pragma once

#include <cmath>

#include <fmt/core.h>

#include "io/forms.hpp"

namespace pelwave::test {

inline const Format rgb_bytes(SampleType::u8, 3);

/// Waves with some grain, which unlike noise or a ramp has a smooth curve of rate and distortion.
inline HostImage grainy_picture(const Shape& shape, unsigned seed = 1, double grain = 0.04) {
    Random random(seed);
    const auto least = static_cast<double>(shape.format.minimum());
    const double range = static_cast<double>(shape.format.maximum()) - least;
    return make_picture(shape, [&](std::size_t x, std::size_t y, int c) {
        const double wave = std::sin(static_cast<double>(x * (x + y + 300)) / 9000 + c);
        return std::round(least + range * (0.5 + 0.3 * wave + grain * random.small(-1000, 1000) / 1000));
    });
}

inline ByteString encoded(const HostView& picture, const EncodeOptions& options, const Device& on = device()) {
    const Codestream bytes = Encoder(on, options).encode(picture);
    return {bytes.data(), bytes.data() + bytes.size()};
}

inline HostImage decoded_picture(ByteSpan bytes) {
    return download(Decoder(device()).decode(bytes));
}

/// Whether a size is 99 to 100% of its cap.
inline testing::AssertionResult fills(double cap, std::uint64_t bytes) {
    const auto size = static_cast<double>(bytes);
    return testing::AssertionResult(size >= 0.99 * cap && size <= cap) << bytes << " bytes for a cap of " << cap;
}

/// Any layout of Part 1, with no target.
inline EncodeOptions random_part1_options(Random& random) {
    EncodeOptions options{.coder = BlockCoder::mq, .levels = random.small(0, 5)};
    const int width_log2 = random.small(2, 7);
    options.block = {std::size_t{1} << width_log2, std::size_t{1} << random.small(2, std::min(7, 12 - width_log2))};
    options.style = {random.one_in(2), random.one_in(3), random.one_in(3),
                     random.one_in(3), random.one_in(3), random.one_in(3)};
    if (random.one_in(2)) options.tile = Extent{random.size(33, 100), random.size(33, 100)};
    for (int count = random.small(-2, 2); count > 0; --count) {
        options.precincts.push_back({std::size_t{1} << random.small(3, 7), std::size_t{1} << random.small(3, 7)});
    }
    options.order = static_cast<Progression>(random.small(0, 4));
    const std::array slowest{TileParts::layer, TileParts::resolution, TileParts::resolution, TileParts::tile,
                             TileParts::component};
    if (random.one_in(2)) options.tile_parts = slowest.at(static_cast<std::size_t>(options.order));
    options.container = random.one_in(2) ? Container::jp2 : Container::bare;
    for (bool* flag : {&options.tlm, &options.plt, &options.sop, &options.eph}) *flag = random.one_in(3);
    return options;
}

}  // namespace pelwave::test
