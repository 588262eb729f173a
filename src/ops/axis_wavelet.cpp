#include "ops/axis_wavelet.hpp"

#include "device/device_state.hpp"
#include "image/conversion.hpp"
#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"
#include "ops/picture_transform.hpp"

namespace pelwave::detail {

namespace {

/// A band on its way: its size, and the coordinates of its first sample.
struct Span3 {
    Extent size;
    Extent origin;

    [[nodiscard]] Span3 band(int axis, bool is_high) const {
        const auto halved = [&](std::size_t place) { return (place + (is_high ? 0 : 1)) / 2; };
        Span3 result = *this;
        result.origin[axis] = halved(origin[axis]);
        result.size[axis] = halved(origin[axis] + size[axis]) - result.origin[axis];
        return result;
    }
};

class AxisWavelet {
public:
    AxisWavelet(const Shape& picture, const WaveletOptions& options)
        : picture_(picture), options_(options), axes_(picture.dimensions == Dimensions::d3 ? 3 : 1) {}

    [[nodiscard]] Span3 whole() const {
        return {picture_.extent, {options_.origin.x, options_.origin.y, options_.origin.z}};
    }

    /// As a flat picture does, a row has three bands a level, of which two are empty.
    [[nodiscard]] std::size_t bands_in_level() const { return axes_ == 3 ? 7 : 3; }

    [[nodiscard]] std::size_t index_of(int level, int orientation) const {
        return bands_in_level() * (options_.levels - level) + orientation;
    }

    [[nodiscard]] Shape shape_for(const Span3& band) const {
        // A third axis adds up to three bits.
        Format format = PictureTransform::band_format(picture_.format, options_);
        if (axes_ == 3 && !format.is_float())
            format = Format(picture_.format.bits() <= 24 ? SampleType::i32 : SampleType::i64);
        return {band.size, format, picture_.components(), picture_.dimensions};
    }

    [[nodiscard]] std::vector<Shape> band_shapes() const {
        std::vector<Shape> shapes(index_of(0, 1));
        Span3 low = whole();
        for (int level = 1; level <= options_.levels; ++level) {
            for (auto orientation = static_cast<int>(bands_in_level()); orientation >= 0; --orientation) {
                Span3 band = low;
                for (int axis = 0; axis < axes_; ++axis) band = band.band(axis, (orientation >> axis & 1) != 0);
                if (orientation >> axes_ != 0) band.size.height = 0;
                orientation == 0 ? void(low = band) : void(shapes[index_of(level, orientation)] = shape_for(band));
            }
        }
        shapes[0] = shape_for(low);
        return shapes;
    }

    /// Takes a picture apart along `axis` and all after it, or puts it together. As in JPEG 2000 Part 10, analysis goes
    /// through the slices first and across last. `orientation` has a bit for each high-pass so far.
    void run(const Device& device, Direction direction, const std::vector<Picture>& bands, const Picture& signal,
             const Span3& span, int level, int axis, int orientation) const {
        std::vector<HostImage> on_host;
        std::vector<Picture> halves;
        const auto is_band = [&](int own) { return axis == 0 && (own != 0 || level == options_.levels); };
        for (const int high : {0, 1}) {
            const int own = orientation | high << axis;
            halves.push_back(is_band(own)
                                 ? bands[index_of(level, own)]
                                 : make_between_stages(device, shape_for(span.band(axis, high != 0)), on_host));
        }
        const bool is_outermost = level == 1 && axis == axes_ - 1;
        const Lifting lifting{axis, span, is_outermost ? level_shift() : 0};
        if (direction == Direction::analysis) split(device, signal, halves, lifting);
        for (const int high : {0, 1}) {
            const int own = orientation | high << axis;
            if (is_band(own)) continue;
            run(device, direction, bands, halves[high], span.band(axis, high != 0), level + (axis == 0 ? 1 : 0),
                (axis + axes_ - 1) % axes_, own);
        }
        if (direction == Direction::synthesis) join(device, halves, signal, lifting);
    }

    [[nodiscard]] int axes() const { return axes_; }

    [[nodiscard]] std::int64_t level_shift() const {
        return options_.level_shift && !picture_.format.is_signed() ? picture_.format.maximum() / 2 + 1 : 0;
    }

private:
    struct Lifting {
        int axis;
        Span3 span;
        std::int64_t shift;
    };

    [[nodiscard]] PixelKernel kernel(const Device& device, std::string_view file, Border border) const {
        KernelOptions options{.border = border};
        if (options_.wavelet == Wavelet::reversible_5_3) options.defines["WORK_IN_LONG"] = "1";
        return PixelKernel::built_in(device, file, options);
    }

    void split(const Device& device, const Picture& signal, const std::vector<Picture>& halves,
               const Lifting& lifting) const {
        const int axis = lifting.axis;
        const auto footprint = [axis](Region piece, std::size_t) {
            piece[axis] = {2 * piece[axis].begin - 4, 2 * piece[axis].end + 4};
            return piece;
        };
        for (const int high : {0, 1}) {
            kernel(device, "ops/split_axis.cl", Border::reflect)
                .run({signal, halves[high], axis, lifting.span.size[axis], lifting.span.origin[axis] % 2, high,
                      lifting.shift},
                     footprint);
        }
    }

    void join(const Device& device, const std::vector<Picture>& halves, const Picture& signal,
              const Lifting& lifting) const {
        const int axis = lifting.axis;
        const auto footprint = [axis](Region piece, std::size_t) {
            piece[axis] = {piece[axis].begin / 2 - 2, piece[axis].end / 2 + 3};
            return piece;
        };
        // One sample leaves a band empty, which is then not read.
        const auto half = [&](int high) {
            return halves[shape_of(halves[high]).extent.pixels() > 0 ? high : 1 - high];
        };
        kernel(device, "ops/join_axis.cl", Border::clamp)
            .run(
                {half(0), half(1), signal, axis, lifting.span.size[axis], lifting.span.origin[axis] % 2, lifting.shift},
                footprint);
    }

    Shape picture_;
    WaveletOptions options_;
    int axes_;
};

}  // namespace

bool goes_by_axes(const Shape& picture) {
    return picture.dimensions == Dimensions::d3
               ? picture.extent.depth > 1
               : picture.dimensions == Dimensions::d1_array && picture.extent.height > 1;
}

std::vector<Shape> axis_band_shapes(const Shape& picture, const WaveletOptions& options) {
    return AxisWavelet(picture, options).band_shapes();
}

void run_by_axes(const Device& device, Direction direction, const Picture& picture, const std::vector<Picture>& bands,
                 const WaveletOptions& options) {
    const AxisWavelet wavelet(shape_of(picture), options);
    wavelet.run(device, direction, bands, as_stored(picture), wavelet.whole(), 1, wavelet.axes() - 1, 0);
}

Picture make_between_stages(const Device& device, const Shape& shape, std::vector<HostImage>& on_host) {
    if (Patch::aligned_bytes(shape) <= device.state().available_bytes() / 4)
        return Image(device, shape, {.use = Use::transform});
    return on_host.emplace_back(shape).view();
}

}  // namespace pelwave::detail
