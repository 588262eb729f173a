#pragma once

#include "commands.hpp"

namespace pelwave::cli {

void encode(const Settings& settings, const Files& files, const SequenceOptions& sequence, EncodeOptions options,
            const std::string& coder);

}  // namespace pelwave::cli
