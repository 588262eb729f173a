#pragma once

#include <string>

namespace pelwave::detail {

/// The text of an XML box in UTF-8, without the NULs that some writers end it with.
std::string xml_in_utf8(std::string bytes);

}  // namespace pelwave::detail
