#pragma once

#include "commands.hpp"

namespace pelwave::cli {

struct BenchOptions {
    std::vector<std::string> files;
    double step = 0.0195;
    /// If set, the lossy case takes the step whose size comes nearest.
    std::optional<std::size_t> lossy_bytes;
    double seconds = 0.4;
    /// Levels, blocks, tiles and so on, for both cases.
    EncodeOptions layout;
};

void bench(const Settings& settings, const BenchOptions& options);

}  // namespace pelwave::cli
