#include <pelwave/video_colour.hpp>

#include <array>
#include <cmath>

#include "image/conversion.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/storage/patch.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Each row has three weights and a constant. The inverse takes codes less their zeros.
struct Matrices {
    std::array<std::array<double, 4>, 3> forward{};
    std::array<std::array<double, 4>, 3> inverse{};
    std::array<double, 3> zeros{};
};

Matrices matrices_of(const VideoFormat& format) {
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
    Matrices matrices;
    for (std::size_t code = 0; code < 3; ++code) {
        const double video_span = (code == 0 ? 219 : 224) * eight_bit_step;
        const double span = is_full ? 256 * eight_bit_step - 1 : video_span;
        const double black = is_full ? 0 : 16;
        matrices.forward[code][3] = matrices.zeros[code] = (code == 0 ? black : 128) * eight_bit_step;
        for (std::size_t c = 0; c < 3; ++c) {
            matrices.forward[code][c] = forward[code][c] * span;
            matrices.inverse[c][code] = inverse[c][code] / span;
        }
    }
    return matrices;
}

bool is_halved(const VideoFormat& format, int axis) {
    return axis == 0 ? format.subsampling != Subsampling::yuv444 : format.subsampling == Subsampling::yuv420;
}

KernelOptions chroma_options(const VideoFormat& format) {
    const bool across = is_halved(format, 0);
    const auto flag = [](bool is_set) { return is_set ? "1" : "0"; };
    return {.defines = {{"HALVED_ACROSS", flag(across)},
                        {"HALVED_DOWN", flag(is_halved(format, 1))},
                        {"LEFT_SITED", flag(across && format.siting == ChromaSiting::left)}}};
}

/// The picture as the kernels take it, and the value of its white. Stored numbers spare them a product for each sample.
std::pair<Picture, double> with_white(const Picture& rgb) {
    const Format format = shape_of(rgb).format;
    if (format.is_signed() || format.meaning() == Meaning::fixed_point) return {as_fractions(rgb), 1};
    return {as_stored(rgb), format.maximum()};
}

void check_shapes(const Shape& rgb, const Shape& luma, const Shape& chroma, const VideoFormat& format) {
    if (rgb.components() != 3 && rgb.components() != 4) {
        fail(ErrorKind::argument, "RGB has three components, or four with alpha, not {}", to_string(rgb));
    }
    for (const auto& [given, wanted] :
         {std::pair(luma, format.luma_shape(rgb.extent)), std::pair(chroma, format.chroma_shape(rgb.extent))}) {
        if (given.extent != wanted.extent || given.format != wanted.format || given.planes != wanted.planes) {
            fail(ErrorKind::argument, "this video format needs a picture of {}, not {}", to_string(wanted),
                 to_string(given));
        }
    }
}

}  // namespace

Shape VideoFormat::luma_shape(Extent extent) const {
    if (bits < 8 || bits > 16) fail(ErrorKind::argument, "video has 8 to 16 bits, not {}", bits);
    return {extent, Format::integer(bits)};
}

Shape VideoFormat::chroma_shape(Extent extent) const {
    for (int axis = 0; axis < 2; ++axis) extent[axis] = divide_up(extent[axis], is_halved(*this, axis) ? 2 : 1);
    const int channels = interleaved_chroma ? 2 : 1;
    return {extent, Format::integer(luma_shape(extent).format.bits(), false, channels), 2 / channels};
}

VideoFrame::VideoFrame(const Device& device, Extent extent, const VideoFormat& format, const ImageOptions& options)
    : format_(format),
      luma_(device, format.luma_shape(extent), options),
      chroma_(device, format.chroma_shape(extent), options) {}

void rgb_to_video(const Device& device, const Input& rgb, const Output& luma, const Output& chroma,
                  const VideoFormat& format) {
    check_shapes(rgb.shape(), luma.shape(), chroma.shape(), format);
    const auto [source, white] = with_white(rgb.picture());
    auto rows = matrices_of(format).forward;
    for (auto& row : rows) row = {row[0] / white, row[1] / white, row[2] / white, row[3]};
    KernelOptions options = chroma_options(format);
    options.halo = is_halved(format, 0) ? 1 : 0;
    PixelKernel::built_in(device, "ops/video_frame.cl", options).run({source, luma, chroma, rows[0], rows[1], rows[2]});
}

VideoFrame rgb_to_video(const Image& rgb, const VideoFormat& format) {
    VideoFrame frame(rgb.device(), rgb.shape().extent, format, rgb.view().grid->options);
    rgb_to_video(rgb.device(), rgb, frame.luma(), frame.chroma(), format);
    return frame;
}

void video_to_rgb(const Device& device, const Input& luma, const Input& chroma, const Output& rgb,
                  const VideoFormat& format) {
    check_shapes(rgb.shape(), luma.shape(), chroma.shape(), format);
    const Matrices matrices = matrices_of(format);
    const auto [target, white] = with_white(rgb.picture());
    const auto& [red, green, blue] = matrices.inverse;
    PixelKernel::built_in(device, "ops/video_rgb.cl", chroma_options(format))
        .halve_input(1, {is_halved(format, 0) ? 1 : 0, is_halved(format, 1) ? 1 : 0})
        .run({luma, chroma, target, std::span(matrices.zeros).first(2), red[0] * white,
              std::array{red[2] * white, green[1] * white, green[2] * white, blue[1] * white}, white});
}

Image video_to_rgb(const VideoFrame& frame, const Format& format) {
    Image rgb = image_like(frame.luma(), {frame.luma().shape().extent, format, format.channels() == 1 ? 3 : 1});
    video_to_rgb(rgb.device(), frame.luma(), frame.chroma(), rgb, frame.format());
    return rgb;
}

}  // namespace pelwave
