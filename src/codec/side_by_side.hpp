#pragma once

#include "device/device_state.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"

// Several pictures in one buffer.
namespace pelwave::detail {

template <typename Pictures>
std::vector<Shape> shapes_of(const Pictures& pictures) {
    std::vector<Shape> shapes;
    shapes.reserve(pictures.size());
    for (const auto& picture : pictures) shapes.push_back(picture.shape());
    return shapes;
}

inline std::size_t bytes_side_by_side(const std::vector<Shape>& shapes) {
    std::size_t bytes = 0;
    for (const Shape& shape : shapes) bytes += Patch::aligned_bytes(shape);
    return bytes;
}

/// Replaces the buffer if its size does not suit.
inline std::vector<Patch> side_by_side(DeviceState& device, Buffer& buffer, const std::vector<Shape>& shapes) {
    device.reserve(buffer, bytes_side_by_side(shapes));
    std::vector<Patch> patches;
    patches.reserve(shapes.size());
    std::size_t offset = 0;
    for (const Shape& shape : shapes) {
        patches.push_back({buffer, shape, Bytes(offset), Patch::aligned_pitches(shape)});
        offset += Patch::aligned_bytes(shape);
    }
    return patches;
}

/// Patches whose rows run the same way as those of the views, so that transfers can go between them.
template <typename View>
std::vector<Patch> side_by_side(DeviceState& device, Buffer& buffer, std::span<const View> views) {
    std::vector<Patch> patches = side_by_side(device, buffer, shapes_of(views));
    for (std::size_t index = 0; index < views.size(); ++index) {
        if (is_bottom_up(views[index].pitches())) patches[index] = patches[index].turned_over();
    }
    return patches;
}

}  // namespace pelwave::detail
