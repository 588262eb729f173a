#include <variant>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "common.hpp"
#include "difference.hpp"

namespace pelwave::cli {

namespace {

/// A picture file on the host, or JPEG 2000 on the device that decoded it.
using ComparedPicture = std::variant<HostImage, Image>;

ComparedPicture load_to_compare(const Settings& settings, std::optional<Device>& device, const std::string& file) {
    const auto source = about(file, [&] { return std::make_unique<FileSource>(file); });
    if (!is_jpeg2000(*source) && !is_jpeg2000_tiff(*source) && !is_jpeg2000_exr(*source))
        return load_picture(settings, file);
    return decode_whole(settings, device, *source, file).image;
}

Input as_input(const ComparedPicture& picture) {
    if (const auto* image = std::get_if<Image>(&picture)) return *image;
    return std::get<HostImage>(picture).view();
}

}  // namespace

void compare(const Settings& settings, const std::string& first, const std::string& second) {
    std::optional<Device> device;
    const ComparedPicture a = load_to_compare(settings, device, first);
    const ComparedPicture b = load_to_compare(settings, device, second);
    // Two picture files need no driver, and starting one takes longer than comparing most.
    const Difference result = device ? pelwave::compare(*device, as_input(a), as_input(b))
                                     : difference(std::get<HostImage>(a).view(), std::get<HostImage>(b).view());
    const Format format_a = as_input(a).shape().format;
    const Format format_b = as_input(b).shape().format;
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
