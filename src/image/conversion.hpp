#pragma once

#include <pelwave/image.hpp>

#include "image/sample_access.h"

namespace pelwave::detail {

/// For kernels that use samples.cl. With `as_fraction`, plain integers count as normalised.
SampleAccess access_to(const Image& image, bool as_fraction = false);

/// Between images that do not overlap and have passed `check_convertible`, in the device's queue.
void enqueue_conversion(const Image& source, const Image& target);

}  // namespace pelwave::detail
