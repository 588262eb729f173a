// A quarter of an array, a padded volume and a 1D array go to the device and come back, with no repacking.
#include <cstring>
#include <iostream>
#include <numeric>
#include <vector>

#include <pelwave/pelwave.hpp>

namespace {

bool comes_back(const pelwave::Device& gpu, const pelwave::HostView& original) {
    const pelwave::HostImage back = pelwave::download(pelwave::upload(gpu, original));
    const pelwave::Shape& shape = original.shape();
    bool same = back.shape() == shape;
    for (std::size_t z = 0; same && z < shape.extent.depth; ++z) {
        for (std::size_t y = 0; same && y < shape.extent.height; ++y) {
            same = std::memcmp(original.row(y, 0, z), back.view().row(y, 0, z), shape.row_bytes()) == 0;
        }
    }
    std::cout << to_string(shape) << (same ? ": exact\n" : ": WRONG\n");
    return same;
}

}  // namespace

int main() try {
    const pelwave::Device gpu = pelwave::Device::best();
    std::vector<float> floats(std::size_t{2048} * 2048 * 4);
    std::iota(floats.begin(), floats.end(), 0.0F);

    const pelwave::HostView quarter = pelwave::view(floats, {2048, 2048}, 4).crop({0, 0, 1024, 1024});
    const pelwave::HostView volume(std::as_bytes(std::span(floats)),
                                   {{100, 60, 30}, pelwave::Format(pelwave::SampleType::f32)},
                                   {.row = pelwave::Bytes(512), .slice = pelwave::Bytes(31'000)});
    const pelwave::HostView lines = pelwave::view(floats, {5000, 12}).as(pelwave::Dimensions::d1_array);
    return comes_back(gpu, quarter) && comes_back(gpu, volume) && comes_back(gpu, lines) ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
