#pragma once

#include <pelwave/compare.hpp>

namespace pelwave::cli {

/// `pelwave::compare` on the host: to check a device's work independently, or where no device is open.
Difference difference(const HostView& first, const HostView& second);

}  // namespace pelwave::cli
