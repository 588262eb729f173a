#pragma once

#include <string>
#include <vector>

#include <pelwave/device.hpp>

namespace pelwave::detail {

/// Of a channel order or channel type.
std::string name_of(cl_uint constant);

std::vector<cl_image_format> offered_formats(const DeviceState& device, cl_mem_object_type type);

}  // namespace pelwave::detail
