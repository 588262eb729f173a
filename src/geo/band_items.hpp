#pragma once

#include <span>
#include <string>
#include <vector>

// GDAL's metadata tag is XML: a list of Item elements, each of the picture or, with `sample`, of one band.
namespace pelwave::detail {

/// Gives band i the items of `bands[i]`. Returns a warning if the text is damaged, and is dropped.
std::vector<std::string> select_band_items(std::string& gdal_metadata, std::span<const int> bands);

/// Returns whether there were any.
bool drop_band_statistics(std::string& gdal_metadata);

}  // namespace pelwave::detail
