#pragma once

#include "image/kernel/signature.hpp"

namespace pelwave::detail {

/// What entry.cl calls. Under this name the author's function cannot clash with one of OpenCL's, or with a swizzle.
constexpr std::string_view pixel_function = "pw_pixel_function";

/// An author's source as the program takes it, with the same line numbers: the function is renamed, its structs are
/// unpacked from their tables, and `get_global_id` and its like speak of the whole picture.
std::string adapted_source(std::string_view source, const Signature& signature);

/// The define that tells the program how many bytes a struct has on the host.
std::string struct_size_define(const Parameter& parameter);

}  // namespace pelwave::detail
