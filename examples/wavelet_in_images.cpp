// RGB in one real OpenCL image goes to three grey images, to a wavelet of each, and back exactly.
#include <algorithm>
#include <iostream>
#include <vector>

#include <pelwave/pelwave.hpp>

int main() try {
    const pelwave::Device gpu = pelwave::Device::best();
    const pelwave::Extent size{320, 200};
    std::vector<std::uint8_t> samples(size.pixels() * 3);
    std::ranges::generate(samples, [state = 1U]() mutable { return (state = state * 1664525 + 1013904223) >> 24; });

    const pelwave::Image rgb =
        pelwave::upload(gpu, pelwave::view(samples, size, 3), {.storage = pelwave::Storage::image});
    pelwave::YuvPlanes greys = pelwave::rgb_to_yuv(rgb, pelwave::ColourTransform::reversible);
    std::cout << rgb.explain() << '\n' << greys.y.explain() << '\n';
    for (pelwave::Image* grey : {&greys.y, &greys.u, &greys.v}) {
        const pelwave::Subbands bands = pelwave::forward_wavelet(*grey, {.levels = 5});
        *grey = pelwave::inverse_wavelet(bands);
    }

    std::vector<std::uint8_t> back(samples.size());
    pelwave::download(pelwave::yuv_to_rgb(greys, pelwave::ColourTransform::reversible, rgb.shape().format),
                      pelwave::view(back, size, 3));
    std::cout << (back == samples ? "exact\n" : "WRONG\n");
    return back == samples ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
