#include "pictures.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>
#include <pelwave/error.hpp>

#include "report.hpp"
#include "timing.hpp"

namespace real_work {

using namespace pelwave;

namespace {

/// More would not show in a UHD frame, and a large folder would take long to read.
constexpr std::size_t most_photographs = 32;

/// Portraits are turned anticlockwise.
HostImage middle_as_rgb8(const HostView& photograph, Extent most) {
    const Shape& shape = photograph.shape();
    const bool is_portrait = shape.extent.height > shape.extent.width;
    const Extent turned = is_portrait ? Extent{shape.extent.height, shape.extent.width} : shape.extent;
    const Extent size{std::min(turned.width, most.width), std::min(turned.height, most.height)};
    const double black = shape.format.is_float() ? 0 : static_cast<double>(shape.format.minimum());
    const double white = shape.format.is_float() ? 1 : static_cast<double>(shape.format.maximum());
    HostImage crop(Shape{size, Format::integer(8, false, 3)});
    std::byte* target = crop.bytes().data();
    for (std::size_t index = 0; index < size.pixels(); ++index) {
        const std::size_t x = (turned.width - size.width) / 2 + index % size.width;
        const std::size_t y = (turned.height - size.height) / 2 + index / size.width;
        for (int channel = 0; channel < 3; ++channel) {
            const int component = shape.components() < 3 ? 0 : channel;
            const double sample = is_portrait ? photograph.sample(turned.height - 1 - y, x, component)
                                              : photograph.sample(x, y, component);
            const double level = std::fmin(std::fmax((sample - black) / (white - black), 0.0), 1.0);
            *target++ = static_cast<std::byte>(std::lround(255 * level));
        }
    }
    return crop;
}

/// Nearly normal, with a deviation of 1: the sum of four random bytes.
float noise_at(std::uint64_t position) {
    const std::uint64_t bits = scramble(position);
    const auto sum = static_cast<int>((bits & 255) + (bits >> 8 & 255) + (bits >> 16 & 255) + (bits >> 24 & 255));
    return static_cast<float>(sum - 510) / 147.8F;
}

template <typename Sample>
void expose_row(const std::vector<std::uint8_t>& rgb, const MosaicSpec& spec, std::uint64_t seed, std::byte* row) {
    const float gain = spec.exposure * static_cast<float>(1 << (spec.bits - 8));
    const auto white = static_cast<float>((1 << spec.bits) - 1);
    for (std::size_t index = 0; index < spec.extent.width * spec.channels; ++index) {
        float level = spec.channels == 3
                          ? static_cast<float>(rgb[index])
                          : static_cast<float>(rgb[3 * index] + rgb[3 * index + 1] + rgb[3 * index + 2]) / 3;
        level = gain * level + (spec.grain > 0 ? spec.grain * noise_at(seed + index) : 0);
        reinterpret_cast<Sample*>(row)[index] = static_cast<Sample>(std::lrint(std::clamp(level, 0.0F, white)));
    }
}

void require_comparable(const Shape& first, const Shape& second) {
    const auto is_plain = [](const Shape& shape) {
        return shape.planes == 1 && (shape.format.type() == SampleType::u8 || shape.format.type() == SampleType::u16);
    };
    if (is_plain(first) && is_plain(second) && first.extent == second.extent &&
        first.components() == second.components() && first.format.bits() == second.format.bits())
        return;
    throw std::runtime_error(fmt::format("cannot compare ({}) with ({})", to_string(first), to_string(second)));
}

template <typename Sample>
double squared_error(const HostView& first, const HostView& second) {
    const std::size_t samples = first.shape().row_bytes() / sizeof(Sample);
    std::uint64_t sum = 0;
    for (std::size_t y = 0; y < first.shape().extent.height; ++y) {
        const auto* one = reinterpret_cast<const Sample*>(first.row(y));
        const auto* other = reinterpret_cast<const Sample*>(second.row(y));
        for (std::size_t x = 0; x < samples; ++x) {
            const std::int64_t error = std::int64_t{one[x]} - other[x];
            sum += error * error;
        }
    }
    return static_cast<double>(sum);
}

struct BufferSink final : Sink {
    void write(ByteSpan bytes) override { buffer.insert(buffer.end(), bytes.begin(), bytes.end()); }

    Buffer buffer;
};

}  // namespace

Photographs::Photographs(const std::vector<fs::path>& files_and_folders) {
    const auto add = [&](const fs::path& file, bool may_skip) {
        if (crops_.size() == most_photographs) return;
        try {
            crops_.push_back(middle_as_rgb8(read_picture(FileSource(file)).pixels.view(), cell_));
        } catch (const Error& error) {
            require(may_skip, fmt::format("{}: {}", file.string(), error.what()));
            fmt::print(stderr, "real_work: left out {}: {}\n", file.string(), error.what());
        }
    };
    for (const fs::path& path : files_and_folders) {
        if (!fs::is_directory(path)) {
            add(path, false);
            continue;
        }
        for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(path), {}))
            if (fs::is_regular_file(file)) add(file, true);
    }
    require(!crops_.empty(), "there is no photograph that pelwave reads");
    for (const HostImage& crop : crops_)
        cell_ = {std::min(cell_.width, crop.shape().extent.width), std::min(cell_.height, crop.shape().extent.height)};
}

HostImage Photographs::mosaic(const MosaicSpec& spec, std::size_t variant) const {
    HostImage picture(Shape{spec.extent, Format::integer(spec.bits, false, spec.channels)});
    const WritableView target = picture.view();
    const std::size_t across = (spec.extent.width + cell_.width - 1) / cell_.width;
    // Without an offset, the variants of a single photograph would be the same.
    const std::size_t offset = 61 * variant;
    for_each_index(spec.extent.height, [&](std::size_t, std::size_t y) {
        std::vector<std::uint8_t> rgb(3 * spec.extent.width);
        for (std::size_t x = 0; x < spec.extent.width;) {
            const std::size_t cell = y / cell_.height * across + (x + offset) / cell_.width + variant;
            const std::size_t left = (x + offset) % cell_.width;
            const std::size_t run = std::min(cell_.width - left, spec.extent.width - x);
            std::memcpy(&rgb[3 * x], crops_[cell % count()].view().row(y % cell_.height) + 3 * left, 3 * run);
            x += run;
        }
        const auto expose = spec.bits > 8 ? expose_row<std::uint16_t> : expose_row<std::uint8_t>;
        expose(rgb, spec, scramble(variant << 32 | y), target.row(y));
    });
    return picture;
}

bool same_samples(const HostView& first, const HostView& second) {
    require_comparable(first.shape(), second.shape());
    for (std::size_t y = 0; y < first.shape().extent.height; ++y)
        if (std::memcmp(first.row(y), second.row(y), first.shape().row_bytes()) != 0) return false;
    return true;
}

double psnr(const HostView& first, const HostView& second) {
    if (same_samples(first, second)) return INFINITY;
    const Shape& shape = first.shape();
    const double error = shape.format.type() == SampleType::u8 ? squared_error<std::uint8_t>(first, second)
                                                               : squared_error<std::uint16_t>(first, second);
    const auto peak = static_cast<double>(shape.format.maximum());
    return 10 * std::log10(peak * peak * static_cast<double>(shape.extent.pixels()) * shape.components() / error);
}

Buffer picture_file(const HostView& picture, PictureForm form) {
    BufferSink sink;
    write_picture(picture, form, sink);
    return std::move(sink.buffer);
}

}  // namespace real_work
