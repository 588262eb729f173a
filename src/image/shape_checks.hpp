#pragma once

#include <pelwave/format.hpp>

namespace pelwave::detail {

/// After this, no size that follows from the shape overflows.
void check_shape(const Shape& shape);

void check_same_shape(const Shape& source, const Shape& target);

}  // namespace pelwave::detail
