#pragma once

#include <pelwave/y4m.hpp>

#include "commands.hpp"

// What the flags of sequences and raw files stand for. Bad ones are usage errors.
namespace pelwave::cli {

/// The values of --layout.
std::vector<std::string> raw_layout_names();

/// Nothing if no flag speaks of raw input.
std::optional<FrameLayout> raw_layout(const RawOptions& raw);

/// Takes 25, 12.5, 30000/1001, or 29.97 for the same. No text gives an unknown rate.
Ratio parse_rate(const std::string& text);
/// Takes 24-47, 24- for all from there on, or 24 alone.
std::optional<FrameRange> parse_frame_range(const std::string& text);

}  // namespace pelwave::cli
