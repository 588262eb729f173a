#pragma once

#include <string>

#include <pelwave/geometry.hpp>

// The values of flags. Bad ones are usage errors that name the flag.
namespace pelwave::cli {

Extent parse_extent(const std::string& text, const std::string& flag);

Box parse_box(const std::string& text, const std::string& flag);

/// CLI11 would read 010 as octal.
std::string without_leading_zeros(std::string number);

}  // namespace pelwave::cli
