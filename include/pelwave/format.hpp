#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <pelwave/geometry.hpp>

namespace pelwave {

/// How one sample is stored. Pictures use the 8 and 16-bit types; the wider ones hold coefficients.
enum class SampleType : std::uint8_t { u8, i8, u16, i16, i32, i64, f32 };

/// Calls `visitor` with a zero of the C++ type that `type` stands for.
template <typename Visitor>
constexpr auto visit_sample_type(SampleType type, Visitor&& visitor) {
    switch (type) {
        case SampleType::u8: return visitor(std::uint8_t{});
        case SampleType::i8: return visitor(std::int8_t{});
        case SampleType::u16: return visitor(std::uint16_t{});
        case SampleType::i16: return visitor(std::int16_t{});
        case SampleType::i32: return visitor(std::int32_t{});
        case SampleType::i64: return visitor(std::int64_t{});
        case SampleType::f32: break;
    }
    return visitor(float{});
}

template <typename Sample>
constexpr SampleType sample_type_of() {
    if (std::is_same_v<Sample, std::uint8_t>) return SampleType::u8;
    if (std::is_same_v<Sample, std::int8_t>) return SampleType::i8;
    if (std::is_same_v<Sample, std::uint16_t>) return SampleType::u16;
    if (std::is_same_v<Sample, std::int16_t>) return SampleType::i16;
    if (std::is_same_v<Sample, std::int32_t>) return SampleType::i32;
    if (std::is_same_v<Sample, std::int64_t>) return SampleType::i64;
    if (std::is_same_v<Sample, float>) return SampleType::f32;
    throw "not a sample type";  // Never thrown: callers evaluate this at compile time.
}

constexpr std::size_t size_of(SampleType type) {
    return visit_sample_type(type, [](auto sample) { return sizeof sample; });
}

/// What a pixel holds: its sample type, interleaved channels and significant bits.
class Format {
public:
    /// `bits` counts the significant low bits of an integer sample; 0 means all of them.
    explicit Format(SampleType type = SampleType::u8, int channels = 1, int bits = 0);

    /// The smallest integer format that holds samples of `bits` bits.
    static Format integer(int bits, bool is_signed = false, int channels = 1);

    [[nodiscard]] SampleType type() const { return type_; }
    [[nodiscard]] int channels() const { return channels_; }
    [[nodiscard]] int bits() const { return bits_; }
    [[nodiscard]] bool is_signed() const { return type_ != SampleType::u8 && type_ != SampleType::u16; }
    [[nodiscard]] bool is_float() const { return type_ == SampleType::f32; }
    [[nodiscard]] std::size_t pixel_bytes() const { return size_of(type_) * static_cast<std::size_t>(channels_); }

    /// The range of an integer sample.
    [[nodiscard]] std::int64_t minimum() const;
    [[nodiscard]] std::int64_t maximum() const;

    bool operator==(const Format&) const = default;

private:
    SampleType type_;
    int channels_;
    int bits_;
};

/// The axes of a picture. The layers of an array are pictures of their own, which are not neighbours.
enum class Dimensions : std::uint8_t { d1, d1_array, d2, d2_array, d3 };

/// What a picture is, apart from where it lies: either 1 to 4 interleaved channels, or any number of planes.
struct Shape {
    Extent extent{};
    Format format{};
    int planes = 1;
    Dimensions dimensions = extent.depth == 1 ? Dimensions::d2 : Dimensions::d3;

    [[nodiscard]] int components() const { return format.channels() * planes; }
    [[nodiscard]] std::size_t row_bytes() const { return extent.width * format.pixel_bytes(); }
    [[nodiscard]] std::size_t packed_bytes() const {
        return row_bytes() * extent.height * extent.depth * static_cast<std::size_t>(planes);
    }
    bool operator==(const Shape&) const = default;
};

/// The distances between rows, slices and planes. Zero stands for packed.
struct Pitches {
    /// Negative for a bottom-up picture. The layers of a 1D array are rows.
    Bytes row{};
    Bytes slice{};
    Bytes plane{};

    /// How far the start of a row is from that of the first.
    [[nodiscard]] std::ptrdiff_t offset_of(std::size_t y, std::size_t z, int plane_index) const {
        return static_cast<std::ptrdiff_t>(y) * row.count() + static_cast<std::ptrdiff_t>(z) * slice.count() +
               plane_index * plane.count();
    }
    bool operator==(const Pitches&) const = default;
};

/// For example "768x512, 3 channels, 8-bit unsigned".
std::string to_string(const Shape& shape);

}  // namespace pelwave
