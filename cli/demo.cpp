#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "difference.hpp"
#include "drawing.hpp"
#include "measure.hpp"

namespace pelwave::cli {

void demo(const Settings& settings) {
    constexpr double least_psnr = 35;
    constexpr double seconds = 0.1;
    const Device device = open_device(settings);
    note_hidden_gpu(settings, device);
    const HostImage picture = draw_scene({1920, 1080});
    const Image on_device = upload(device, picture.view());
    const bool as_text = !settings.json && !settings.quiet;
    if (as_text) fmt::print("A drawn picture ({}) on {}\n", to_string(picture.shape()), device.info().name);

    Json cases = Json::array();
    for (const std::optional<int> quality : {std::optional<int>(), std::optional(85)}) {
        const std::string name = quality ? fmt::format("quality {}", *quality) : "lossless";
        Encoder encoder(device, {.quality = quality});
        Decoder decoder(device);
        const Codestream bytes = encoder.encode(on_device);
        const Image decoded = decoder.decode(bytes.bytes());
        const Difference error = difference(picture.view(), download(decoded).view());
        if (quality ? error.psnr < least_psnr : error.peak != 0) {
            throw Error(ErrorKind::device,
                        fmt::format("{}: the picture came back wrong ({:.1f} dB)", name, error.psnr));
        }
        const double encode_ms = 1e3 * mean_seconds(seconds, [&] { encoder.encode(on_device); });
        const double decode_ms = 1e3 * mean_seconds(seconds, [&] { decoder.decode(bytes.bytes(), decoded); });
        cases.push_back({{"mode", name},
                         {"bytes", bytes.size()},
                         {"psnr", quality ? Json(error.psnr) : Json()},
                         {"encode_ms", encode_ms},
                         {"decode_ms", decode_ms}});
        if (!as_text) continue;
        fmt::print("{:<11}{:>9} bytes ({:4.1f} to 1)  {:>8}  encode {:.2f} ms  decode {:.2f} ms\n", name, bytes.size(),
                   static_cast<double>(picture.bytes().size()) / static_cast<double>(bytes.size()),
                   quality ? fmt::format("{:.2f} dB", error.psnr) : "exact", encode_ms, decode_ms);
    }
    if (settings.json) print_json({{"device", device.info().name}, {"cases", cases}});
}

}  // namespace pelwave::cli
