#include "bench.hpp"
#include "disk.hpp"

// The frames of docs/performance.md.
namespace real_work {

using namespace pelwave;

namespace {

template <typename Sample, typename SampleAt>
HostImage draw_frame(Extent extent, int channels, int bits, const SampleAt& sample_at) {
    HostImage frame(Shape{extent, Format::integer(bits, false, channels)});
    auto* next = reinterpret_cast<Sample*>(frame.bytes().data());
    for (std::size_t y = 0; y < extent.height; ++y) {
        for (std::size_t x = 0; x < extent.width; ++x)
            for (int channel = 0; channel < channels; ++channel)
                *next++ = static_cast<Sample>(sample_at(x, y, channel));
    }
    return frame;
}

HostImage green_of(const HostView& rgb) {
    return draw_frame<std::uint8_t>(rgb.shape().extent, 1, 8,
                                    [&](std::size_t x, std::size_t y, int) { return rgb.sample(x, y, 1); });
}

/// The top 12 bits, mirrored to fill 4096x2160.
HostImage mirrored_4k(const HostView& photograph) {
    const Shape& shape = photograph.shape();
    require(shape.components() >= 3 && shape.format.type() == SampleType::u16 && shape.format.bits() >= 12,
            "--hdr needs an RGB picture of 12 to 16 bits");
    const auto mirror = [](std::size_t at, std::size_t size) {
        return at / size % 2 == 0 ? at % size : size - 1 - at % size;
    };
    return draw_frame<std::uint16_t>({4096, 2160}, 3, 12, [&](std::size_t x, std::size_t y, int channel) {
        const double sample = photograph.sample(mirror(x, shape.extent.width), mirror(y, shape.extent.height), channel);
        return static_cast<int>(sample) >> (shape.format.bits() - 12);
    });
}

HostImage unsigned_slice(const fs::path& raw) {
    constexpr std::size_t side = 512;
    Buffer bytes;
    read_file(raw, bytes);
    require(bytes.size() == 2 * side * side, "--ct needs 512x512 raw samples of 16 bits");
    return draw_frame<std::uint16_t>({side, side}, 1, 16, [&](std::size_t x, std::size_t y, int) {
        const std::size_t at = 2 * (y * side + x);
        return (bytes[at] | bytes[at + 1] << 8) ^ 0x8000;
    });
}

}  // namespace

void write_frames(const Options& options) {
    const Photographs photographs(options.photographs);
    fs::create_directories(options.frames);
    const auto save = [&](const char* name, const HostImage& frame) {
        write_file(options.frames / name, picture_file(frame.view(), picture_form(name)));
    };
    save("uhd.ppm", photographs.mosaic({.extent = {3840, 2160}}));
    save("hd.ppm", photographs.mosaic({.extent = {1920, 1080}}));
    save("small.pgm", green_of(photographs.mosaic({.extent = {512, 512}}).view()));
    if (!options.hdr.empty()) save("4k12.ppm", mirrored_4k(read_picture(FileSource(options.hdr)).pixels.view()));
    if (!options.ct.empty()) save("slice16.pgm", unsigned_slice(options.ct));
}

}  // namespace real_work
