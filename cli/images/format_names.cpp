#include "format_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include <fmt/core.h>

#include "../commands.hpp"

namespace pelwave::cli {

std::string name_of(const Format& format) {
    std::string channels = std::string(format.is_blue_first() ? "bgra" : "rgba").substr(0, format.channels());
    return fmt::format("{}{}{}", channels, format.bits(), format.is_float() ? "f" : "");
}

Format format_named(const std::string& name) {
    std::string wanted = name;
    std::ranges::transform(name, wanted.begin(), [](unsigned char c) { return std::tolower(c); });
    for (int channels = 1; channels <= 4; ++channels) {
        std::vector<Format> formats{Format(SampleType::f16, channels), Format(SampleType::f32, channels)};
        for (int bits = 1; bits <= 16; ++bits) formats.push_back(Format::integer(bits, false, channels).normalised());
        for (const Format& format : formats) {
            if (name_of(format) == wanted) return format;
            if (channels >= 3 && name_of(format.blue_first()) == wanted) return format.blue_first();
        }
    }
    throw UsageError(
        fmt::format("--format takes r (grey), rg (grey and alpha), rgb, rgba, bgr or bgra, and then 1 to 16 "
                    "bits, 16f or 32f, such as rgb8; not '{}'",
                    name));
}

}  // namespace pelwave::cli
