#pragma once

#include <pelwave/encoder.hpp>

#include "codestream/parameters.hpp"

namespace pelwave::detail {

/// What valid options make of a picture. Throws if such a picture cannot be encoded.
Parameters parameters_for(const Shape& shape, const EncodeOptions& options);
Parameters parameters_for(const FrameLayout& layout, const EncodeOptions& options);

}  // namespace pelwave::detail
