#include "support/reference_transforms.hpp"

#include <cmath>

namespace pelwave::test {

namespace {

void analyse_line(std::vector<double>& line, std::size_t origin, Wavelet wavelet) {
    const std::size_t count = line.size();
    if (count == 1) {
        line[0] *= origin % 2 == 0 ? 1 : 2;
        return;
    }
    const auto lift = [&](std::size_t parity, auto change) {
        for (std::size_t i = (origin + parity) % 2; i < count; i += 2) {
            line[i] += change(line[i > 0 ? i - 1 : 1] + line[i + 1 < count ? i + 1 : count - 2]);
        }
    };
    if (wavelet == Wavelet::reversible_5_3) {
        lift(1, [](double sum) { return -std::floor(sum / 2); });
        lift(0, [](double sum) { return std::floor((sum + 2) / 4); });
        return;
    }
    std::size_t parity = 1;
    for (const double factor : {-1.586134342059924, -0.052980118572961, 0.882911075530934, 0.443506852043971}) {
        lift(parity++ % 2, [&](double sum) { return factor * sum; });
    }
    constexpr double k = 1.230174104914001;
    for (std::size_t i = 0; i < count; ++i) line[i] *= (origin + i) % 2 == 0 ? 1 / k : k;
}

void analyse_lines(Plane& plane, bool down, Wavelet wavelet) {
    const std::size_t width = plane.extent.width;
    const std::size_t height = plane.extent.height;
    std::vector<double> line(down ? height : width);
    for (std::size_t n = 0; n < (down ? width : height); ++n) {
        const auto at = [&](std::size_t i) -> double& { return plane.samples[down ? i * width + n : n * width + i]; };
        for (std::size_t i = 0; i < line.size(); ++i) line[i] = at(i);
        analyse_line(line, down ? plane.y0 : plane.x0, wavelet);
        for (std::size_t i = 0; i < line.size(); ++i) at(i) = line[i];
    }
}

}  // namespace

std::vector<Plane> reference_planes(const HostView& picture, const WaveletOptions& options) {
    const Shape& shape = picture.shape();
    const double shift = options.level_shift && !shape.format.is_signed() ? std::ldexp(1, shape.format.bits() - 1) : 0;
    std::vector<Plane> planes(shape.components(), {options.origin.x, options.origin.y, shape.extent, {}});
    for (std::size_t i = 0; i < shape.extent.pixels(); ++i) {
        for (int c = 0; c < shape.components(); ++c) {
            planes[c].samples.push_back(picture.sample(i % shape.extent.width, i / shape.extent.width, c) - shift);
        }
        if (!options.colour_transform) continue;
        const double r = planes[0].samples[i];
        const double g = planes[1].samples[i];
        const double b = planes[2].samples[i];
        const bool reversible = options.wavelet == Wavelet::reversible_5_3;
        planes[0].samples[i] = reversible ? std::floor((r + 2 * g + b) / 4) : 0.299 * r + 0.587 * g + 0.114 * b;
        planes[1].samples[i] = reversible ? b - g : -0.168736 * r - 0.331264 * g + 0.5 * b;
        planes[2].samples[i] = reversible ? r - g : 0.5 * r - 0.418688 * g - 0.081312 * b;
    }
    return planes;
}

std::vector<Plane> reference_level(Plane plane, Wavelet wavelet) {
    analyse_lines(plane, true, wavelet);
    analyse_lines(plane, false, wavelet);
    std::vector<Plane> bands;
    for (std::size_t orientation = 0; orientation < 4; ++orientation) {
        const auto half = [&](std::size_t place, std::size_t high) { return (place + 1 - high) / 2; };
        const std::size_t x0 = half(plane.x0, orientation % 2);
        const std::size_t y0 = half(plane.y0, orientation / 2);
        const Extent extent{half(plane.x0 + plane.extent.width, orientation % 2) - x0,
                            half(plane.y0 + plane.extent.height, orientation / 2) - y0};
        bands.push_back({x0, y0, extent, {}});
    }
    for (std::size_t i = 0; i < plane.samples.size(); ++i) {
        const std::size_t x = plane.x0 + i % plane.extent.width;
        const std::size_t y = plane.y0 + i / plane.extent.width;
        bands[x % 2 + 2 * (y % 2)].samples.push_back(plane.samples[i]);
    }
    return bands;
}

}  // namespace pelwave::test
