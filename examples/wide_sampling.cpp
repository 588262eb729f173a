// RGBA float pictures that are wider than the device's images are sampled linearly, with no seam between their tiles.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <vector>

#include <pelwave/pelwave.hpp>

namespace {

constexpr const char* source = R"(
PIXEL_KERNEL void ripple(Position at, INPUT(picture), OUTPUT(result), float reach) {
    const float2 centre = (float2)(at.x, at.y) + 0.5f;
    const float2 place = centre + reach * (float2)(at.y % 7 / 6.0f, at.x % 11 / -10.0f);
    write(result, sample_linear(picture, place.x, place.y));
})";

bool has_no_seam(const pelwave::Device& gpu, pelwave::Extent size) {
    std::vector<float> samples(size.pixels() * 4);
    std::ranges::generate(samples, [angle = 0.0F]() mutable { return std::sin(++angle); });
    const pelwave::Kernel ripple(gpu, source, {.halo = 4, .border = pelwave::Border::mirror});

    const pelwave::Image whole =
        pelwave::upload(gpu, pelwave::view(samples, size, 4), {.storage = pelwave::Storage::buffer});
    const pelwave::Image tiled =
        pelwave::upload(gpu, pelwave::view(samples, size, 4), {.storage = pelwave::Storage::image});
    const bool same = std::ranges::equal(pelwave::download(ripple(whole, 2.75)).bytes(),
                                         pelwave::download(ripple(tiled, 2.75)).bytes());
    std::cout << tiled.explain() << (same ? " No seam.\n" : " WRONG.\n");
    return same;
}

}  // namespace

int main() try {
    const pelwave::Device narrow = pelwave::Device::best({.limits = {.image = {4096, 32768}}});
    return has_no_seam(narrow, {8192, 16}) && has_no_seam(pelwave::Device::best(), {40'000, 8}) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
