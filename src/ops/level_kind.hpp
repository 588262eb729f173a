#pragma once

#include <string>

#include <fmt/core.h>

#include "device/kernel_types.hpp"

namespace pelwave::detail {

enum class Direction { analysis, synthesis };

/// What chooses the kernel. Levels that agree in it share a launch, and launches run in the order of `turn`.
struct LevelKind {
    int turn = 0;
    /// Without lifting, the level only converts between the picture and LL.
    bool lifts = true;
    /// Whether the picture side is the caller's picture, and not the LL of a finer level.
    bool outermost = true;
    bool reversible = true;
    SampleType sample = SampleType::u8;
    SampleType band = SampleType::i16;
    int components = 1;
    bool interleaved = false;
    bool colour = false;
    bool check_range = false;
    bool sign_magnitude = false;
    /// For the slower kernel that reads the picture's sample type from its job, and checks all that any other does.
    bool is_general = false;

    [[nodiscard]] bool has_integer_picture() const {
        return outermost && sample != SampleType::f32 && sample != SampleType::i64;
    }

    auto operator<=>(const LevelKind&) const = default;
};

constexpr std::string_view level_file(Direction direction) {
    return direction == Direction::analysis ? "ops/analysis.cl" : "ops/synthesis.cl";
}

inline std::string level_defines(const LevelKind& kind, Direction direction) {
    using enum SampleType;
    const bool is_integer = kind.has_integer_picture();
    // Synthesis only stores the low bits of a sample, so signed and unsigned pictures share its kernels.
    const SampleType without_sign = size_of(kind.sample) == 1 ? u8 : size_of(kind.sample) == 2 ? u16 : u32;
    const SampleType stored = is_integer && direction == Direction::synthesis ? without_sign : kind.sample;
    const SampleType work = !kind.reversible ? f32 : kind.band == i64 ? i64 : i32;
    return fmt::format(
        "-DLIFTS={:d} -DREVERSIBLE={:d} -DSAMPLE={} -DANY_SAMPLE={:d} -DBAND={} -DWORK={} -DCOMPONENTS={} "
        "-DINTERLEAVED={:d} -DCOLOUR={:d} -DINTEGER_PICTURE={:d} -DCHECK_RANGE={:d} -DSIGN_MAGNITUDE={:d}",
        kind.lifts, kind.reversible, kernel_type(kind.is_general ? i64 : stored), kind.is_general,
        kernel_type(kind.band), kernel_type(work), kind.components, kind.interleaved, kind.colour, is_integer,
        kind.is_general ? direction == Direction::analysis : kind.check_range, kind.is_general || kind.sign_magnitude);
}

}  // namespace pelwave::detail
