#pragma once

#include "image/storage/patch.hpp"

namespace pelwave::detail {

struct StorageChoice {
    Texels texels;
    /// In whole sentences.
    std::string reason;
};

/// Whether OpenCL's own functions read such texels as the values of that format.
bool are_true_texels(const Texels& texels, const Format& format);

StorageChoice choose_storage(const Device& device, const Shape& shape, const ImageOptions& options);

/// Cuts the picture into as few tiles as the device's limits allow, and allocates them.
TileGrid allocate_grid(const Device& device, const Shape& shape, const StorageChoice& choice);

Patch allocate_tile(const Device& device, const Shape& shape, const Texels& texels);

}  // namespace pelwave::detail
