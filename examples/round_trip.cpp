// Encodes a picture losslessly, decodes it, and takes its wavelet, all on the best device.
#include <cstdint>
#include <iostream>
#include <vector>

#include <pelwave/pelwave.hpp>

int main() try {
    const pelwave::Extent extent{640, 480};
    std::vector<std::uint8_t> rgb(extent.pixels() * 3);
    for (std::size_t i = 0; i < rgb.size(); ++i) rgb[i] = static_cast<std::uint8_t>(i / 7);

    const pelwave::Device gpu = pelwave::Device::best();
    const pelwave::Image picture = pelwave::upload(gpu, pelwave::view(rgb, extent, 3));

    pelwave::Encoder encoder(gpu);
    const pelwave::Codestream coded = encoder.submit(picture).get();

    std::vector<std::uint8_t> back(rgb.size());
    pelwave::Decoder(gpu).decode(coded.bytes(), pelwave::view(back, extent, 3));

    const pelwave::Subbands bands =
        pelwave::forward_wavelet(picture, {.levels = 3, .level_shift = true, .colour_transform = true});
    std::cout << coded.size() << " bytes on " << gpu.info().name << "; LL is "
              << to_string(bands.band(3, pelwave::Orientation::ll).shape()) << '\n';
    return back == rgb ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
