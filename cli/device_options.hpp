#pragma once

#include "commands.hpp"

namespace pelwave::cli {

/// The budget of --memory, and a device's warnings and slow builds as lines on standard error.
DeviceOptions device_options(const Settings& settings);

}  // namespace pelwave::cli
