#include "bench_copies.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace pelwave::cli {

Copies::Copies(const Device& device, const Shape& shape) {
    const bool is_cpu = device.info().kind == DeviceKind::cpu;
    const std::size_t most_bytes = std::min<std::size_t>(900'000'000, device.memory_use().budget / 8);
    const std::size_t copies =
        is_cpu ? 4 : std::bit_floor(std::clamp<std::size_t>(most_bytes / shape.packed_bytes(), 2, 2048));
    const std::size_t stacks = std::min<std::size_t>(copies, 4);
    Shape stack = shape;
    stack.extent.height *= copies / stacks;
    while (count() < copies) {
        const Image& image = device_stacks_.emplace_back(device, stack, ImageOptions{.storage = Storage::buffer});
        const WritableView view = host_stacks_.emplace_back(device, stack).view();
        for (std::size_t top = 0; top < stack.extent.height; top += shape.extent.height) {
            on_device.push_back(image.crop(Box::at({0, top}, shape.extent)));
            on_host.push_back(view.crop(Box::at({0, top}, shape.extent)));
        }
    }
}

std::vector<Image> Copies::lent_to(const Device& other) const {
    const Extent extent = on_device[0].shape().extent;
    std::vector<Image> lent;
    for (const Image& stack : device_stacks_) {
        const std::vector<ImageTile> tiles = stack.tiles();
        if (tiles.size() != 1) return {};
        const Image whole = Image::wrap(other, tiles[0].memory, stack.shape(), tiles[0].pitches, tiles[0].offset);
        for (std::size_t top = 0; top < stack.shape().extent.height; top += extent.height)
            lent.push_back(whole.crop(Box::at({0, top}, extent)));
    }
    return lent;
}

void Copies::fill(const HostImage& picture) const {
    upload(picture.view(), on_device[0]);
    download(on_device[0], on_host[0]);
    for (std::size_t index = 1; index < count(); ++index) {
        upload(on_host[0], on_device[index]);
        download(on_device[index], on_host[index]);
    }
}

template <typename Pixels>
bool Copies::equal(const std::vector<Pixels>& side, const HostImage& picture) const {
    const HostImage found(on_device[0].device(), picture.shape());
    constexpr std::size_t looks = 6;
    for (std::size_t look = 0; look < looks; ++look) {
        const std::size_t index = look * (count() - 1) / (looks - 1);
        if constexpr (!std::is_same_v<Pixels, Image>) upload(side[index], on_device[index]);
        download(on_device[index], found.view());
        if (std::memcmp(found.bytes().data(), picture.bytes().data(), found.bytes().size()) != 0) return false;
    }
    return true;
}

template bool Copies::equal(const std::vector<Image>&, const HostImage&) const;
template bool Copies::equal(const std::vector<WritableView>&, const HostImage&) const;

}  // namespace pelwave::cli
