#pragma once

#include <pelwave/kernel.hpp>

#include "image/planner/job.hpp"

namespace pelwave::detail {

/// The same bits under another format with as many channels of the same size.
Picture viewed_as(const Picture& picture, const Format& format);

/// Normalised and fixed point numbers become plain integers.
Format as_stored(const Format& format);
Picture as_stored(const Picture& picture);

/// Plain integers become normalised ones.
Picture as_fractions(const Picture& picture);

/// The same, if any of the pictures is normalised.
std::vector<Picture> with_common_meaning(std::vector<Picture> pictures);

Job copy_job(const Device& device, const Input& source, const Output& target);

/// What conversion.cl needs to carry pixels between pictures of a common meaning.
std::map<std::string, std::string> conversion_defines(const Format& from, const Format& to);

}  // namespace pelwave::detail
