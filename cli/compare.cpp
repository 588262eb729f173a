#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common.hpp"
#include "difference.hpp"

namespace pelwave::cli {

void compare(const Settings& settings, const std::string& first, const std::string& second) {
    std::optional<Device> device;
    const HostImage a = load_or_decode(settings, device, first).pixels;
    const HostImage b = load_or_decode(settings, device, second).pixels;
    const Difference result = difference(a.view(), b.view());
    const Format& format_a = a.shape().format;
    const Format& format_b = b.shape().format;
    const bool has_floats = format_a.is_float() || format_b.is_float();
    if (format_a.is_float() != format_b.is_float() || (!has_floats && format_a.bits() != format_b.bits())) {
        const auto name = [](const Format& format) {
            return fmt::format("{}-bit{}", format.bits(), format.is_float() ? " float" : "");
        };
        warn(second,
             fmt::format("its {} samples are compared, unscaled, with {} ones", name(format_b), name(format_a)));
    }
    const bool is_identical = result.peak == 0 && !result.bits_differ;
    if (settings.json) {
        print_json({{"identical", is_identical},
                    {"peak_error", has_floats ? Json(result.peak) : Json(static_cast<std::int64_t>(result.peak))},
                    {"mse", result.mean_square},
                    {"psnr", result.peak == 0 ? Json() : Json(result.psnr)}});
    } else if (result.peak == 0) {
        fmt::print("{}\n", is_identical ? "identical" : "equal, but for the bits of zeros or NaNs");
    } else if (has_floats) {
        fmt::print("peak error {:g}, MSE {:g}, PSNR {:.2f} dB\n", result.peak, result.mean_square, result.psnr);
    } else {
        fmt::print("peak error {}, MSE {:.4f}, PSNR {:.2f} dB\n", result.peak, result.mean_square, result.psnr);
    }
}

}  // namespace pelwave::cli
