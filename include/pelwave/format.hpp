#pragma once

#include <cstdint>
#include <string>

#include <pelwave/export.hpp>
#include <pelwave/sample_type.hpp>

namespace pelwave {

/// What value a stored number stands for.
enum class Meaning : std::uint8_t {
    itself,
    normalised,   ///< Its fraction of the largest number: 0 to 1, or -1 to 1 if signed.
    fixed_point,  ///< number * scale + offset.
};

/// The least and the greatest of some values.
struct ValueRange {
    double least = 0;
    double greatest = 0;
};

/// What a pixel holds: its sample type, interleaved channels, significant bits and their meaning.
class PELWAVE_API Format {
public:
    /// `bits` counts the significant low bits of an integer sample; 0 means all of them.
    explicit Format(SampleType type = SampleType::u8, int channels = 1, int bits = 0);

    /// The smallest integer format that holds samples of `bits` bits.
    static Format integer(int bits, bool is_signed = false, int channels = 1);

    /// 16 unsigned bits that stand for number * scale + offset.
    static Format fixed_point(float scale, float offset, int channels = 1);

    /// The finest fixed point format that spans the range. `value_range` finds that of a picture.
    static Format fitted_to(ValueRange range, int channels = 1);

    /// The same integers, normalised.
    [[nodiscard]] Format normalised() const;

    /// The same three or four channels, in the order BGR or BGRA.
    [[nodiscard]] Format blue_first() const;

    [[nodiscard]] SampleType type() const { return type_; }
    [[nodiscard]] int channels() const { return channels_; }
    [[nodiscard]] int bits() const { return bits_; }
    [[nodiscard]] Meaning meaning() const { return meaning_; }
    [[nodiscard]] bool is_blue_first() const { return blue_first_; }
    [[nodiscard]] bool is_float() const { return type_ == SampleType::f16 || type_ == SampleType::f32; }
    [[nodiscard]] bool is_signed() const {
        return type_ != SampleType::u8 && type_ != SampleType::u16 && type_ != SampleType::u32;
    }
    [[nodiscard]] std::size_t pixel_bytes() const { return size_of(type_) * static_cast<std::size_t>(channels_); }

    /// The range of a stored integer.
    [[nodiscard]] std::int64_t minimum() const;
    [[nodiscard]] std::int64_t maximum() const;

    /// In every meaning, a stored number stands for number * scale + offset.
    [[nodiscard]] double scale() const { return scale_; }
    [[nodiscard]] double offset() const { return offset_; }

    bool operator==(const Format&) const = default;

private:
    SampleType type_;
    int channels_;
    int bits_;
    Meaning meaning_ = Meaning::itself;
    bool blue_first_ = false;
    double scale_ = 1;
    double offset_ = 0;
};

/// For example "8-bit unsigned normalised, blue first". The channels are left out.
PELWAVE_API std::string to_string(const Format& format);

// Common formats, named as in OpenGL: without an f they are normalised.
inline const Format r8 = Format(SampleType::u8).normalised();
inline const Format rgb8 = Format(SampleType::u8, 3).normalised();
inline const Format rgba8 = Format(SampleType::u8, 4).normalised();
inline const Format bgra8 = rgba8.blue_first();
inline const Format r16f{SampleType::f16};
inline const Format rgb16f{SampleType::f16, 3};
inline const Format rgba16f{SampleType::f16, 4};
inline const Format r32f{SampleType::f32};
inline const Format rgb32f{SampleType::f32, 3};
inline const Format rgba32f{SampleType::f32, 4};

}  // namespace pelwave
