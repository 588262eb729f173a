#pragma once

#include "common.hpp"

namespace pelwave::cli {

/// The last word of `encode`, `decode` and `transcode`. It goes to standard error if the frames went to standard
/// output.
void summarise(const Settings& settings, const std::string& output, const FileReport& totals,
               const std::vector<std::string>& warnings);

/// For one picture.
void summarise_conversion(const Settings& settings, const Files& files, const FileReport& report);

}  // namespace pelwave::cli
