#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "../common.hpp"
#include "image_commands.hpp"
#include "operation_timer.hpp"

namespace pelwave::cli {

namespace {

constexpr const char* blur_kernel = R"(
PIXEL_KERNEL void blur(Position at, INPUT(a), OUTPUT(b)) {
    float4 sum = 0;
    for (int dy = -1; dy <= 1; ++dy) {
        for (int dx = -1; dx <= 1; ++dx) sum += (dx == 0 ? 2 : 1) * (dy == 0 ? 2 : 1) * read(a, at.x + dx, at.y + dy);
    }
    write(b, sum * 0.0625f);
})";

const std::vector<float> binomial{0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F};

double bytes_in(std::initializer_list<Image> images) {
    double bytes = 0;
    for (const Image& image : images) bytes += static_cast<double>(image.shape().packed_bytes());
    return bytes;
}

void time_colour(OperationTimer& timer) {
    const Device& device = timer.device();
    const Image rgb = timer.picture(rgb8);
    for (const ColourTransform transform : {ColourTransform::reversible, ColourTransform::irreversible}) {
        const std::string name = transform == ColourTransform::reversible ? "RCT" : "ICT";
        const YuvPlanes yuv = rgb_to_yuv(rgb, transform);
        const double bytes = bytes_in({rgb, yuv.y, yuv.u, yuv.v});
        timer.time_on_device(name + " of rgb8", bytes,
                             [&] { rgb_to_yuv(device, rgb, yuv.y, yuv.u, yuv.v, transform); });
        timer.time_on_device(name + " back to rgb8", bytes,
                             [&] { yuv_to_rgb(device, yuv.y, yuv.u, yuv.v, rgb, transform); });
    }
    const VideoFormat nv12{.interleaved_chroma = true};
    const VideoFrame frame = rgb_to_video(rgb, nv12);
    const double bytes = bytes_in({rgb, frame.luma(), frame.chroma()});
    timer.time_on_device("rgb8 to NV12", bytes, [&] { rgb_to_video(device, rgb, frame.luma(), frame.chroma(), nv12); });
    timer.time_on_device("NV12 to rgb8", bytes, [&] { video_to_rgb(device, frame.luma(), frame.chroma(), rgb, nv12); });
}

void time_pointwise(OperationTimer& timer) {
    for (const Format& format : {r8, r16f, Format::fitted_to({0, 1}), r32f}) {
        const Image a = timer.picture(format);
        const Image b = timer.picture(format);
        const Image sum = timer.picture(format);
        timer.time_on_device("add " + (format.meaning() == Meaning::fixed_point ? "fixed point" : format_name(format)),
                             bytes_in({a, b, sum}), [&] { combine(timer.device(), Arithmetic::add, a, b, sum); });
    }
    for (const auto& [from, to] : {std::pair(r32f, r16f), {r16f, r32f}, {r8, r32f}, {r32f, r8}, {rgb8, bgra8}}) {
        const Image source = timer.picture(from);
        const Image target = timer.picture(to);
        timer.time_on_device(format_name(from) + " to " + format_name(to), bytes_in({source, target}),
                             [&] { copy(source, target); });
    }
}

void time_chain(OperationTimer& timer) {
    const Image a = timer.picture(r32f);
    const Image b = timer.picture(r32f);
    const Image result = timer.picture(r32f);
    const Expression x = lazy(a), y = lazy(b);
    const Expression chain = scale(absolute_difference(multiply(add(scale(x, {2}, {1}), y), x), y), {0.5}, {-1});
    timer.time_on_device("five pointwise steps on r32f", bytes_in({a, b, result}), [&] { chain.evaluate(result); });
}

void time_neighbourhoods(OperationTimer& timer) {
    const Kernel blur(timer.device(), blur_kernel, {.halo = 1});
    for (const Format& format : {r32f, rgba32f, rgba16f, rgba8, r8}) {
        const Image source = timer.picture(format);
        const Image target = timer.picture(format);
        timer.time_on_device("user's 3x3 on " + format_name(format), bytes_in({source, target}), [&] {
            blur.run({source, target});
        });
    }
    const Image source = timer.picture(r32f);
    const Image target = timer.picture(r32f);
    timer.time_on_device("convolve r32f, 5x5", bytes_in({source, target}), [&] {
        convolve(timer.device(), source, target, {binomial, binomial});
    });
    const Image half = target.crop(Box::at({}, {timer.size().width / 2, timer.size().height / 2}));
    timer.time_on_device("halve r32f, Lanczos", bytes_in({source, half}),
                         [&] { resample(timer.device(), source, half); });
    // The corners that turn out of the picture are not read.
    const WarpMatrix matrix =
        rotation(30, static_cast<double>(timer.size().width) / 2, static_cast<double>(timer.size().height) / 2);
    timer.time_on_device("rotate r32f by 30 degrees", bytes_in({source, target}),
                         [&] { warp(timer.device(), source, target, matrix); });
}

void time_reductions(OperationTimer& timer) {
    const Image floats = timer.picture(r32f);
    const Image bytes = timer.picture(r8);
    timer.time_on_device("statistics of r32f", bytes_in({floats}), [&] { statistics(floats); });
    timer.time_on_device("histogram of r8", bytes_in({bytes}), [&] { histogram(bytes); });
}

/// Against a copy of the coefficients.
void time_wavelets(OperationTimer& timer) {
    for (const auto& [wavelet, format] :
         {std::pair(Wavelet::reversible_5_3, r8), {Wavelet::irreversible_9_7, r8}, {Wavelet::irreversible_9_7, r32f}}) {
        const Image picture = timer.picture(format);
        const WaveletOptions options{.wavelet = wavelet, .levels = 5};
        const Subbands bands = forward_wavelet(picture, options);
        const auto bytes = static_cast<double>(2 * timer.size().pixels() *
                                               bands.band(1, Orientation::hh).shape().format.pixel_bytes());
        const char* name = wavelet == Wavelet::reversible_5_3 ? "5/3" : "9/7";
        timer.time_on_device(fmt::format("{} wavelet of {}", name, format_name(format)), bytes,
                             [&] { forward_wavelet(picture, options); });
        timer.time_on_device(fmt::format("{} wavelet back to {}", name, format_name(format)), bytes,
                             [&] { inverse_wavelet(bands); });
    }
}

/// Returns the most that a device held whose budget is a quarter of one picture, as a fraction of that budget.
double time_streaming(OperationTimer& timer, const Settings& settings) {
    const Shape shape{timer.size(), r32f};
    const auto bytes = static_cast<double>(shape.packed_bytes());
    const Device device = open_device(settings, {.memory_budget = shape.packed_bytes() / 4});
    const HostImage a(device, shape);
    const HostImage b(device, shape);
    const HostImage result(device, shape);
    for (const HostImage& input : {a, b}) download(timer.picture(r32f), input.view());
    const Kernel blur(device, blur_kernel, {.halo = 1});
    timer.time_streamed("streamed statistics", bytes, 0, [&] { statistics(device, a.view()); });
    timer.time_streamed("streamed add", 2 * bytes, bytes,
                        [&] { combine(device, Arithmetic::add, a.view(), b.view(), result.view()); });
    timer.time_streamed("streamed 3x3", bytes, bytes, [&] { blur.run({a.view(), result.view()}); });
    const Expression source = lazy(device, a.view());
    const Expression detail = scale(subtract(source, convolve(source, {binomial, binomial})), {4});
    timer.time_streamed("streamed blur, subtract, scale", bytes, bytes, [&] { detail.evaluate(result.view()); });
    const MemoryUse use = device.memory_use();
    return static_cast<double>(use.most_held) / static_cast<double>(use.budget);
}

}  // namespace

void bench_operations(const Settings& settings, const std::optional<Extent>& wanted_size, double seconds) {
    if (wanted_size && std::min(wanted_size->width, wanted_size->height) < 256)
        throw UsageError("--size must be 256x256 or more");
    // The wavelets make new bands each time, which are larger than the usual pool.
    const Device device = open_device(settings, {.memory_budget = settings.memory, .pool_bytes = UINT64_MAX});
    note_hidden_gpu(settings, device);
    // The largest case holds two pictures of 16-byte pixels.
    std::size_t side = device.info().kind == DeviceKind::cpu ? 2048 : 16384;
    while (side > 256 && 64 * side * side > device.memory_use().budget) side /= 2;
    OperationTimer timer(device, wanted_size.value_or(Extent{side, side}), seconds);
    for (const auto time :
         {time_colour, time_pointwise, time_chain, time_neighbourhoods, time_reductions, time_wavelets})
        time(timer);
    const double share_of_budget = time_streaming(timer, settings);

    const Extent& size = timer.size();
    if (settings.json) {
        Json rows = Json::array();
        for (const OperationTime& time : timer.times()) {
            rows.push_back({{"name", time.name}, {"seconds", time.seconds}, {"least_seconds", time.least_seconds}});
        }
        return print_json({{"device", device.info().name},
                           {"width", size.width},
                           {"height", size.height},
                           {"copy_bytes_per_second", timer.copy_speed()},
                           {"operations", rows},
                           {"streamed_share_of_budget", share_of_budget}});
    }
    fmt::print("{}, {}x{}; a copy moves {:.0f} GB/s\n{:32}{:>9}  of the speed of a copy, or of the link if streamed\n",
               device.info().name, size.width, size.height, timer.copy_speed() / 1e9, "", "ms");
    for (const OperationTime& time : timer.times()) {
        fmt::print("{:32}{:9.3f}  {:3.0f}%\n", time.name, 1e3 * time.seconds, 100 * time.least_seconds / time.seconds);
    }
    fmt::print("Streamed pictures were four times the budget, of which at most {:.0f}% was held.\n",
               100 * share_of_budget);
}

}  // namespace pelwave::cli
