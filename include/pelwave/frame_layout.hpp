#pragma once

#include <string>

#include <pelwave/export.hpp>
#include <pelwave/host_view.hpp>
#include <pelwave/stream.hpp>

namespace pelwave {

/// How samples fill the words of a row. All but the first are for interleaved, unsigned samples of 9 to 16 bits.
enum class Packing : std::uint8_t {
    low_bits,    ///< A byte for up to 8 bits, else the low bits of 16.
    high_bits,   ///< The high bits of 16.
    three_high,  ///< Three of 10 bits in the high 30 of 32. The first is highest; in a grey picture it is lowest.
    three_low,   ///< The same, in the low 30.
    continuous,  ///< With no gaps, from the lowest bit of each 32 up.
};

/// How a frame lies in one run of bytes, as files store it. The codec takes and gives such bytes as they are.
struct PELWAVE_API FrameLayout {
    Extent extent{};
    int components = 1;
    int bits = 8;
    bool is_signed = false;
    /// Whether the first three components are Y'CbCr, which no colour transform may touch.
    bool is_ycbcr = false;
    /// The spacing of Cb and Cr: 2x1 for 4:2:2, 2x2 for 4:2:0. At an odd size, their planes round up.
    Extent chroma_spacing{1, 1};

    /// Pixel by pixel, for up to four components of one size; else plane after plane.
    bool interleaved = false;
    bool big_endian = false;
    /// These three are for interleaved frames. The padding is whole words after each row.
    Packing packing = Packing::low_bits;
    std::size_t row_padding = 0;
    bool bottom_up = false;

    [[nodiscard]] Extent spacing_of(int component) const;
    [[nodiscard]] Extent extent_of(int component) const;
    [[nodiscard]] bool is_subsampled() const { return chroma_spacing != Extent{1, 1}; }

    /// Of the first plane, with its padding.
    [[nodiscard]] std::size_t row_bytes() const;
    [[nodiscard]] std::size_t bytes() const;

    /// The same frame in plain samples: little-endian, in the low bits, top-down and without padding.
    [[nodiscard]] FrameLayout plain() const;
    [[nodiscard]] bool is_plain() const;

    /// A plane of a plain frame. An interleaved frame has only one.
    [[nodiscard]] HostView plane(ByteSpan frame, int index = 0) const;

    bool operator==(const FrameLayout&) const = default;
};

/// Throws, naming the cause, if the fields contradict each other or the frame is past the limits of a picture.
PELWAVE_API void validate(const FrameLayout& layout);

/// The layout of a packed picture's bytes.
PELWAVE_API FrameLayout layout_of(const Shape& shape);

/// Turns a frame into one of `layout.plain()`, on the host.
PELWAVE_API void unpack(const FrameLayout& layout, ByteSpan frame, std::span<std::uint8_t> plain);

/// For example "3840x2160, YCbCr 4:2:2, 10-bit unsigned". How the samples are stored is left out.
PELWAVE_API std::string to_string(const FrameLayout& layout);

}  // namespace pelwave
