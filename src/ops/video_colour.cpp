#include <pelwave/video_colour.hpp>

#include <array>
#include <cmath>

#include "device/device_state.hpp"
#include "image/conversion.hpp"
#include "image/storage.hpp"
#include "ops/video_job.h"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

Shape luma_shape(Extent extent, const VideoFormat& format) {
    if (format.bits < 8 || format.bits > 16) fail(ErrorKind::argument, "video has 8 to 16 bits, not {}", format.bits);
    return {extent, Format::integer(format.bits)};
}

Shape chroma_shape(Extent extent, const VideoFormat& format) {
    if (format.subsampling != Subsampling::yuv444) extent.width = divide_up(extent.width, 2);
    if (format.subsampling == Subsampling::yuv420) extent.height = divide_up(extent.height, 2);
    const int channels = format.interleaved_chroma ? 2 : 1;
    return {extent, Format::integer(format.bits, false, channels), 2 / channels};
}

void set_matrices(VideoJob& job, const VideoFormat& format) {
    const auto matrix = static_cast<std::size_t>(format.matrix);
    const double red = std::array{0.299, 0.2126, 0.2627}.at(matrix);
    const double blue = std::array{0.114, 0.0722, 0.0593}.at(matrix);
    const double green = 1 - red - blue;
    const double cb = 2 * (1 - blue);
    const double cr = 2 * (1 - red);
    const double forward[3][3] = {{red, green, blue}, {-red / cb, -green / cb, 0.5}, {0.5, -green / cr, -blue / cr}};
    const double inverse[3][3] = {{1, 0, cr}, {1, -cb * blue / green, -cr * red / green}, {1, cb, 0}};

    const double eight_bit_step = std::ldexp(1, format.bits - 8);
    const bool is_full = format.range == SignalRange::full;
    for (std::size_t code = 0; code < 3; ++code) {
        const double video_span = (code == 0 ? 219 : 224) * eight_bit_step;
        const double span = is_full ? 256 * eight_bit_step - 1 : video_span;
        const double black = is_full ? 0 : 16;
        job.zeros[code] = static_cast<float>((code == 0 ? black : 128) * eight_bit_step);
        for (std::size_t c = 0; c < 3; ++c) {
            job.forward[code][c] = static_cast<float>(forward[code][c] * span);
            job.inverse[c][code] = static_cast<float>(inverse[c][code] / span);
        }
    }
}

void run(std::string_view kernel, const Image& rgb, const VideoFrame& frame) {
    if (rgb.shape().components() != 3 && rgb.shape().components() != 4) {
        fail(ErrorKind::argument, "RGB has three components, or four with alpha, not {}", to_string(rgb.shape()));
    }
    const VideoFormat& format = frame.format();
    VideoJob job{};
    job.rgb = access_to(rgb, true);
    job.luma = access_to(frame.luma());
    job.chroma = access_to(frame.chroma());
    job.halved_across = format.subsampling != Subsampling::yuv444 ? 1 : 0;
    job.halved_down = format.subsampling == Subsampling::yuv420 ? 1 : 0;
    job.left_sited = format.siting == ChromaSiting::left ? 1 : 0;
    set_matrices(job, format);

    DeviceState& device = rgb.device().state();
    device.queue().launch("video colour", {device.programs().get("ops/video_colour.cl"), kernel},
                          Launch::covering(rgb.shape().extent.pixels()),
                          {job, rgb.storage().buffer, frame.luma().storage().buffer, frame.chroma().storage().buffer});
}

}  // namespace

VideoFrame::VideoFrame(const Device& device, Extent extent, const VideoFormat& format)
    : format_(format), luma_(device, luma_shape(extent, format)), chroma_(device, chroma_shape(extent, format)) {}

VideoFrame rgb_to_video(const Image& rgb, const VideoFormat& format) {
    VideoFrame frame(rgb.device(), rgb.shape().extent, format);
    run("rgb_to_video", rgb, frame);
    return frame;
}

Image video_to_rgb(const VideoFrame& frame, const Format& format) {
    Image rgb(frame.luma().device(), {frame.luma().shape().extent, format, format.channels() == 1 ? 3 : 1});
    run("video_to_rgb", rgb, frame);
    return rgb;
}

}  // namespace pelwave
