#pragma once

#include "../commands.hpp"

namespace pelwave::cli {

void tune_device(const Settings& settings, const std::optional<Extent>& size);
void bench_operations(const Settings& settings, const std::optional<Extent>& size, double seconds);

}  // namespace pelwave::cli
