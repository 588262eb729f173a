#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common.hpp"
#include "difference.hpp"

namespace pelwave::cli {

void compare(const Settings& settings, const std::string& first, const std::string& second) {
    std::optional<Device> device;
    const HostImage a = load_or_decode(settings, device, first);
    const HostImage b = load_or_decode(settings, device, second);
    const Difference result = difference(a.view(), b.view());
    if (a.shape().format.bits() != b.shape().format.bits()) {
        warn(second, fmt::format("its {}-bit samples are compared, unscaled, with {}-bit ones", b.shape().format.bits(),
                                 a.shape().format.bits()));
    }
    if (settings.json) {
        print_json({{"identical", result.peak == 0},
                    {"peak_error", result.peak},
                    {"mse", result.mean_square},
                    {"psnr", result.peak == 0 ? Json() : Json(result.psnr)}});
    } else if (result.peak == 0) {
        fmt::print("identical\n");
    } else {
        fmt::print("peak error {}, MSE {:.4f}, PSNR {:.2f} dB\n", result.peak, result.mean_square, result.psnr);
    }
}

}  // namespace pelwave::cli
