#include "drawing.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace pelwave::cli {

namespace {

using Colour = std::array<float, 3>;

/// Coordinates are in units of the picture's height.
Colour scene_at(float x, float y) {
    const float horizon = 0.55F + 0.04F * std::sin(5 * x) + 0.015F * std::sin(23 * x + 1);
    if (y < horizon) {
        if (std::hypot(x - 1.2F, y - 0.25F) < 0.09F) return {255, 236, 180};
        return {70 + 290 * y, 120 + 110 * y, 215 - 110 * y};
    }
    const float distance = 1 / (y - 0.46F);
    const float wave = std::sin(45 * distance + 3 * std::sin(9 * (x - 0.9F) * distance));
    return {35 + 22 * wave + 4 * distance, 95 + 38 * wave, 130 + 45 * wave};
}

}  // namespace

HostImage draw_scene(Extent extent) {
    HostImage picture({extent, Format(SampleType::u8, 3)});
    std::minstd_rand random(1);
    std::byte* sample = picture.bytes().data();
    const float unit = 1 / static_cast<float>(extent.height);
    for (std::size_t y = 0; y < extent.height; ++y) {
        for (std::size_t x = 0; x < extent.width; ++x) {
            const float grain = static_cast<float>(random() % 7) - 3;
            for (const float level : scene_at(static_cast<float>(x) * unit, static_cast<float>(y) * unit)) {
                *sample++ = static_cast<std::byte>(std::clamp(level + grain, 0.0F, 255.0F));
            }
        }
    }
    return picture;
}

}  // namespace pelwave::cli
