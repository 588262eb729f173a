#pragma once

#include <pelwave/metadata.hpp>

#include "io/tiff/tiff_file.hpp"
#include "support/tiff_directory.hpp"

namespace pelwave::detail {

/// For a directory that was just read. Every tag that is neither used nor carried is named.
Metadata read_tiff_metadata(TiffFile& file, const TiffDirectory& directory, std::vector<std::string>& warnings);

void write_tiff_metadata(TiffFile& file, int components, const Metadata& metadata);

}  // namespace pelwave::detail
