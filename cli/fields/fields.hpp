#pragma once

#include "../commands.hpp"

namespace pelwave::cli {

struct FieldsOptions {
    std::string input;
    bool each_frame = false;
    bool csv = false;
    std::string plot;
    std::string map;
};

void fields(const Settings& settings, const FieldsOptions& options);

/// Times the field differences against a copy on the device, each figure for so many seconds.
void bench_fields(const Settings& settings, double seconds);

}  // namespace pelwave::cli
