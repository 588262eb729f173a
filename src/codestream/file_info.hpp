#pragma once

#include "codestream/boxes.hpp"
#include "codestream/headers.hpp"

namespace pelwave::detail {

FileInfo file_info(const Source& source, const FileStructure& structure, const Headers& headers);

}  // namespace pelwave::detail
