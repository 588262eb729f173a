#pragma once

#include <optional>
#include <string_view>

#include <pelwave/device.hpp>
#include <pelwave/export.hpp>
#include <pelwave/shape.hpp>

namespace pelwave {

/// What an image is made of. It changes the speed of work, and never its results.
enum class Storage : std::uint8_t {
    automatic,  ///< What `tune` found fastest on this device, else a buffer.
    buffer,
    image,      ///< OpenCL images with a texel for each pixel.
    packed_4,   ///< OpenCL images with four greys in each texel.
    packed_16,  ///< OpenCL images with 16 bytes of greys in each texel: 16 greys of 8 bits.
};

/// The kinds of work whose fastest storage may differ.
enum class Use : std::uint8_t {
    pointwise,      ///< Each pixel by itself, as in arithmetic and conversion.
    neighbourhood,  ///< Kernels with a halo.
    sampling,       ///< Reads at scattered places, as in a rotation.
    transform,      ///< Wavelets and the codec, whose kernels work on buffers.
};

PELWAVE_API std::string_view to_string(Storage storage);
PELWAVE_API std::string_view to_string(Use use);

struct ImageOptions {
    /// A picture that this storage cannot hold on the device gets the nearest that can.
    Storage storage = Storage::automatic;
    /// Guides the automatic choice.
    Use use = Use::pointwise;
    /// For OpenCL code of your own: insists on OpenCL images whose texels have the format's own channel type, and
    /// throws if the device has none. The driver may then alter NaNs and denormals.
    bool true_texels = false;
};

/// The part of an image that lies in one OpenCL memory object, for the caller's own commands in the device's queue.
struct ImageTile {
    Box box;
    int first_plane = 0;
    int planes = 1;
    /// It lasts as long as the image.
    cl_mem memory = nullptr;
    /// In a buffer: the place of the box's first sample, and the steps from there.
    Bytes offset{};
    Pitches pitches{};
    /// In an OpenCL image: the place of the box's first pixel, in pixels, and whether later rows lie above it.
    Point corner{};
    bool upside_down = false;
};

}  // namespace pelwave
