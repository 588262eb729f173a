#pragma once

#include <string>

#include <pelwave/format.hpp>

// Formats are named as in OpenGL: channels, bits, and f for floats. Integers are normalised.
namespace pelwave::cli {

/// An unknown name is a usage error.
Format format_named(const std::string& name);

std::string name_of(const Format& format);

}  // namespace pelwave::cli
