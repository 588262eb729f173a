#pragma once

#include <pelwave/shape.hpp>

namespace pelwave::detail {

/// Of a row in the file that `tiff_header` begins.
std::size_t tiff_row_bytes(const Shape& shape);

}  // namespace pelwave::detail
