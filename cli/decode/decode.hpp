#pragma once

#include "../commands.hpp"

namespace pelwave::cli {

void decode(const Settings& settings, const Files& files, const SequenceOptions& sequence, DecodeOptions options);

}  // namespace pelwave::cli
