#pragma once

#include "codestream/boxes.hpp"
#include "codestream/headers.hpp"

namespace pelwave::detail {

/// Those of the headers, and one for a codestream box that claims more than a whole file has.
std::vector<std::string> codestream_warnings(const Source& source, const FileStructure& structure,
                                             const Headers& headers);

ComponentCodingInfo coding_info(const ComponentParameters& component);

FileInfo file_info(const Source& source, const FileStructure& structure, const Headers& headers);

}  // namespace pelwave::detail
