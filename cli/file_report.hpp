#pragma once

#include "common.hpp"

// What `info` says of a JPEG 2000 file.
namespace pelwave::cli {

Json json_of(Extent extent);
Json json_of(const std::vector<ComponentInfo>& infos);
Json json_of(const Metadata& metadata);
Json json_of(const FileInfo& file);

void print_row(std::string_view name, const std::string& value);
void print_text(const FileInfo& file);

}  // namespace pelwave::cli
