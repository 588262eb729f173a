#pragma once

#include "commands.hpp"

namespace pelwave::cli {

/// The values of --style.
std::vector<std::string> style_names();
void add_styles(BlockStyle& style, const std::vector<std::string>& names);

std::vector<std::string> read_documents(const std::vector<std::string>& files);

std::vector<double> parse_bpp(const std::vector<std::string>& rates);

}  // namespace pelwave::cli
