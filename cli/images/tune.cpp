#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "../common.hpp"
#include "image_commands.hpp"

namespace pelwave::cli {

void tune_device(const Settings& settings, const std::optional<Extent>& size) {
    const Device device = open_device(settings);
    note_hidden_gpu(settings, device);
    const Tuning tuning = tune(device, size);
    if (tuning.file.empty())
        throw Error(ErrorKind::file, "there is no cache folder to save the tuning in; set PELWAVE_CACHE");
    if (settings.json) {
        Json speeds = Json::array();
        for (const StorageSpeed& speed : tuning.speeds) {
            speeds.push_back({{"use", to_string(speed.use)},
                              {"format", format_name(speed.format)},
                              {"storage", to_string(speed.storage)},
                              {"pixels_per_second", speed.pixels_per_second},
                              {"chosen", speed.is_chosen}});
        }
        return print_json({{"device", device.info().name},
                           {"driver", device.info().driver},
                           {"file", tuning.file.string()},
                           {"speeds", speeds}});
    }
    if (settings.quiet) return;
    fmt::print("{}, driver {}\nMegapixels a second; * marks the choice.", device.info().name, device.info().driver);
    for (const StorageSpeed& speed : tuning.speeds) {
        if (speed.storage == Storage::buffer)
            fmt::print("\n{:14}{:6}", to_string(speed.use), format_name(speed.format));
        fmt::print("  {} {:7.0f}{}", to_string(speed.storage), speed.pixels_per_second / 1e6,
                   speed.is_chosen ? '*' : ' ');
    }
    fmt::print("\nSaved in {}\n", printable(tuning.file.string()));
}

}  // namespace pelwave::cli
