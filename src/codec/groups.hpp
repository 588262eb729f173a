#pragma once

#include <algorithm>

#include <pelwave/shape.hpp>

#include "support/fail.hpp"

// A batch is cut into groups of pictures. A group shares its launches, and several groups are in flight.
namespace pelwave::detail {

/// As many as keep a GPU busy for longer than the driver takes over their commands.
inline std::size_t group_size(std::uint64_t samples_of_each) {
    constexpr std::uint64_t group_samples = 50'000'000;
    constexpr std::uint64_t most_pictures = 128;
    return std::clamp<std::uint64_t>(group_samples / std::max<std::uint64_t>(samples_of_each, 1), 1, most_pictures);
}

inline std::size_t group_size(const Shape& shape) {
    return group_size(shape.extent.pixels() * static_cast<std::uint64_t>(shape.components()));
}

/// Runs the work for one picture of a batch, whose errors then name it.
template <typename Work>
void as_picture_of_batch(std::size_t number, Work&& work) {
    try {
        work();
    } catch (const Error& error) {
        fail(error.kind(), "picture {} of the batch: {}", number, error.what());
    }
}

}  // namespace pelwave::detail
