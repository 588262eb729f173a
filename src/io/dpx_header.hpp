#pragma once

#include <array>

#include <pelwave/frame_file.hpp>

// The header of SMPTE ST 268.
namespace pelwave::detail::dpx {

struct Field {
    std::size_t offset;
    std::size_t bytes;
};

namespace field {
constexpr Field magic{0, 4}, data_offset{4, 4}, file_size{16, 4}, is_new_frame{20, 4}, generic_size{24, 4},
    industry_size{28, 4}, encryption_key{660, 4}, orientation{768, 2}, elements{770, 2}, width{772, 4}, height{776, 4},
    is_signed{780, 4}, lowest_code{784, 4}, highest_code{792, 4}, descriptor{800, 1}, transfer{801, 1},
    colorimetric{802, 1}, bits{803, 1}, packing{804, 2}, encoding{806, 2}, element_offset{808, 4}, row_padding{812, 4},
    film_rate{1724, 4}, television_rate{1940, 4};
}

constexpr std::uint32_t undefined = UINT32_MAX;
constexpr std::size_t generic_bytes = 1664;
constexpr std::size_t header_bytes = 2048;

struct Header {
    std::array<std::uint8_t, header_bytes> bytes{};
    bool big_endian = true;

    [[nodiscard]] std::size_t place(Field field, std::size_t significance) const {
        return field.offset + (big_endian ? field.bytes - 1 - significance : significance);
    }
    [[nodiscard]] std::uint32_t operator[](Field field) const {
        std::uint32_t value = 0;
        for (std::size_t i = 0; i < field.bytes; ++i) value |= std::uint32_t{bytes[place(field, i)]} << 8 * i;
        return value;
    }
    void set(Field field, std::uint64_t value) {
        for (std::size_t i = 0; i < field.bytes; ++i)
            bytes[place(field, i)] = static_cast<std::uint8_t>(value >> 8 * i);
    }
};

/// Gives a frame whose layout is known its metadata and rate, and a warning for every other field that is set.
void read_metadata(const Header& header, StoredFrame& frame);

/// Sets the fields for colour. Returns the warnings about what has no field.
std::vector<std::string> write_metadata(Header& header, const FrameLayout& layout, Metadata metadata);

}  // namespace pelwave::detail::dpx
