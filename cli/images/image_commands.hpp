#pragma once

#include "../commands.hpp"

namespace pelwave::cli {

struct ConvertOptions {
    std::string format;
    std::optional<Box> crop;
    std::optional<Extent> size;
    Filter filter = Filter::lanczos;
};

void convert(const Settings& settings, const Files& files, const ConvertOptions& options);
void tune_device(const Settings& settings, const std::optional<Extent>& size);
void bench_operations(const Settings& settings, const std::optional<Extent>& size, double seconds);

}  // namespace pelwave::cli
