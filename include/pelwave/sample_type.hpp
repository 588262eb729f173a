#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <pelwave/export.hpp>

namespace pelwave {

/// An IEEE 754 half float in host memory. Its conversions are for single values; devices convert pictures.
struct PELWAVE_API Half {
    std::uint16_t bits = 0;

    constexpr Half() = default;
    /// Rounds to nearest even.
    explicit Half(double value);
    explicit operator double() const;
};

/// How one sample is stored. i64 is for wavelet coefficients.
enum class SampleType : std::uint8_t { u8, i8, u16, i16, u32, i32, i64, f16, f32 };

/// Calls `visitor` with a zero of the C++ type that `type` stands for.
template <typename Visitor>
constexpr auto visit_sample_type(SampleType type, Visitor&& visitor) {
    switch (type) {
        case SampleType::u8: return visitor(std::uint8_t{});
        case SampleType::i8: return visitor(std::int8_t{});
        case SampleType::u16: return visitor(std::uint16_t{});
        case SampleType::i16: return visitor(std::int16_t{});
        case SampleType::u32: return visitor(std::uint32_t{});
        case SampleType::i32: return visitor(std::int32_t{});
        case SampleType::i64: return visitor(std::int64_t{});
        case SampleType::f16: return visitor(Half{});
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
    if (std::is_same_v<Sample, std::uint32_t>) return SampleType::u32;
    if (std::is_same_v<Sample, std::int32_t>) return SampleType::i32;
    if (std::is_same_v<Sample, std::int64_t>) return SampleType::i64;
    if (std::is_same_v<Sample, Half>) return SampleType::f16;
    if (std::is_same_v<Sample, float>) return SampleType::f32;
    throw "not a sample type";  // Never thrown: callers evaluate this at compile time.
}

constexpr std::size_t size_of(SampleType type) {
    return visit_sample_type(type, [](auto sample) { return sizeof sample; });
}

}  // namespace pelwave
