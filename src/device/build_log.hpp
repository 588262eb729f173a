#pragma once

#include <string>

namespace pelwave::detail {

/// The first few errors of a build log, on one line; the whole log if it marks none.
std::string errors_in(std::string log, const std::string& source);

}  // namespace pelwave::detail
