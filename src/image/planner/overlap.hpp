#pragma once

#include "image/planner/job.hpp"

namespace pelwave::detail {

/// Replaces each input that an output could overwrite too soon by a copy. Returns the copies that lie on the host.
std::vector<HostImage> set_overlapping_inputs_aside(const Device& device, Job& job);

}  // namespace pelwave::detail
