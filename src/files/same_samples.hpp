#pragma once

#include <pelwave/decoder.hpp>

// For verifying. These throw unless the two have the very same samples, which are compared on the device.
namespace pelwave::detail::files {

/// Component by component, and band by band if the picture is large.
void check_same_samples(Decoder& decoder, const Reader& first, const Reader& second, const Control& control);

void check_same_samples(Decoder& decoder, const Reader& coded, const HostView& samples, const Control& control);

}  // namespace pelwave::detail::files
