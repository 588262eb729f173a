#include <pelwave/wavelet.hpp>

#include <algorithm>

#include "image/conversion.hpp"
#include "image/shape.hpp"
#include "ops/axis_wavelet.hpp"
#include "ops/picture_transform.hpp"
#include "ops/wavelet_stage.hpp"
#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

void check_transform(const Shape& shape, const WaveletOptions& options) {
    check_shape(shape);
    if (goes_by_axes(shape) && (options.colour_transform || options.levels == 0))
        fail(ErrorKind::unsupported,
             "the wavelet of a volume or a 1D array takes no colour transform, and at least one level");
    if (options.levels < 0 || options.levels > max_levels) {
        fail(ErrorKind::argument, "a wavelet has 0 to {} levels, not {}", max_levels, options.levels);
    }
    if (options.origin.x > UINT32_MAX || options.origin.y > UINT32_MAX) {
        fail(ErrorKind::argument, "the origin ({}, {}) is past 2^32", options.origin.x, options.origin.y);
    }
    if (options.colour_transform && shape.components() < 3) {
        fail(ErrorKind::argument, "a colour transform needs three components, and the picture is {}", to_string(shape));
    }
    if (shape.format.type() == SampleType::i64) fail(ErrorKind::unsupported, "64-bit pictures cannot be transformed");
    if (shape.format.type() == SampleType::u32 && options.level_shift) {
        fail(ErrorKind::unsupported, "unsigned 32-bit samples can be transformed, but not with a level shift");
    }
    if (shape.format.is_float() && options.wavelet == Wavelet::reversible_5_3) {
        fail(ErrorKind::argument,
             "the reversible transforms need integer samples; use the irreversible ones for floats");
    }
}

template <typename Operand>
std::vector<Picture> checked_bands(const std::vector<Operand>& bands, const Shape& picture,
                                   const WaveletOptions& options) {
    const std::vector<Shape> shapes = band_shapes(picture, options);
    if (bands.size() != shapes.size()) {
        fail(ErrorKind::argument, "{} levels have {} bands, not {}", options.levels, shapes.size(), bands.size());
    }
    std::vector<Picture> pictures;
    for (std::size_t index = 0; index < bands.size(); ++index) {
        const Shape given = bands[index].shape();
        if (given.extent != shapes[index].extent || given.components() != shapes[index].components()) {
            fail(ErrorKind::argument, "band {} is {}, not {}", index, to_string(shapes[index]), to_string(given));
        }
        pictures.push_back(bands[index].picture());
    }
    return pictures;
}

void run_in_stages(const Device& device, Direction direction, Picture picture, const std::vector<Picture>& bands,
                   const WaveletOptions& options) {
    const Shape shape = shape_of(picture);
    const Format band_format = PictureTransform::band_format(shape.format, options);
    std::vector<HostImage> on_host;
    std::vector<WaveletStage> stages;
    WaveletOptions own = options;
    for (int done = 0; stages.empty() || done < options.levels; done += own.levels) {
        own.levels = std::min(levels_in_stage, options.levels - done);
        const Rect low = PictureTransform::area_of(shape.extent, options.origin).band(done + own.levels);
        const Shape low_shape{low.extent(), Format(band_format.type()), shape.components()};
        const Picture low_band =
            done + own.levels == options.levels ? bands[0] : make_between_stages(device, low_shape, on_host);
        stages.push_back({picture, {low_band}, own, band_format});
        const auto coarsest = bands.begin() + band_index(options.levels, done + own.levels, 1);
        stages.back().bands.insert(stages.back().bands.end(), coarsest, coarsest + 3 * own.levels);

        picture = low_band;
        own.origin = {static_cast<std::size_t>(low.x0), static_cast<std::size_t>(low.y0)};
        own.level_shift = own.colour_transform = false;
    }
    if (direction == Direction::synthesis) std::ranges::reverse(stages);
    for (const WaveletStage& stage : stages) stage.run(device, direction);
}

void run_anywhere(const Device& device, Direction direction, const Picture& picture, const std::vector<Picture>& bands,
                  const WaveletOptions& options) {
    const Shape shape = shape_of(picture);
    if (goes_by_axes(shape)) return run_by_axes(device, direction, picture, bands, options);
    for (std::size_t z = 0; z < shape.extent.depth; ++z) {
        const auto layer_of = [z](const Picture& all) {
            const Extent size = shape_of(all).extent;
            return cropped(all, Box::at({0, 0, z}, {size.width, size.height}));
        };
        std::vector<Picture> layers = bands;
        std::ranges::transform(bands, layers.begin(), layer_of);
        run_in_stages(device, direction, layer_of(picture), layers, options);
    }
}

/// Runs `work` with the transform of the whole picture at once, if the kernels can take it and its bands fit.
template <typename Work>
bool try_whole(Direction direction, const Image& picture, const WaveletOptions& options, Work work) {
    const Format& format = picture.shape().format;
    const std::optional<Patch> patch = plain_patch(picture.as(as_stored(format)));
    if (!patch || picture.shape().extent.depth > 1 || goes_by_axes(picture.shape()) || !is_plain(patch->shape.format))
        return false;
    try {
        work(PictureTransform(picture.device(), direction, *patch, options,
                              PictureTransform::band_format(format, options)));
        return true;
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::memory) throw;
        return false;
    }
}

}  // namespace

Subbands::Subbands(const Image& picture, const WaveletOptions& options)
    : picture_shape_(picture.shape()), picture_options_(picture.view().grid->options), options_(options) {}

const Image& Subbands::band(int level, Orientation orientation, bool is_high_in_depth) const {
    const int levels = options_.levels;
    const bool is_volume = picture_shape_.dimensions == Dimensions::d3 && goes_by_axes(picture_shape_);
    if (is_high_in_depth && !is_volume)
        fail(ErrorKind::argument, "only a volume has bands that are high-pass in depth");
    if (orientation == Orientation::ll && !is_high_in_depth ? level != levels : level < 1 || level > levels) {
        fail(ErrorKind::argument, "level {0} has no such band: LL is at level {1}, and the others at 1 to {1}", level,
             levels);
    }
    return bands_[(is_volume ? 7 : 3) * (levels - level) + static_cast<int>(orientation) + (is_high_in_depth ? 4 : 0)];
}

std::vector<Shape> band_shapes(const Shape& picture, const WaveletOptions& options) {
    check_transform(picture, options);
    if (goes_by_axes(picture)) return axis_band_shapes(picture, options);
    const Rect area = PictureTransform::area_of(picture.extent, options.origin);
    std::vector<Shape> shapes(band_count(options.levels));
    for (int index = 0; index < std::ssize(shapes); ++index) {
        shapes[index] = {area.band(band_level(options.levels, index), band_orientation(index)).extent(),
                         PictureTransform::band_format(picture.format, options), picture.components()};
        if (picture.extent.depth == 1) continue;
        shapes[index].extent.depth = picture.extent.depth;
        shapes[index].dimensions = picture.dimensions;
    }
    return shapes;
}

Subbands forward_wavelet(const Image& picture, const WaveletOptions& options) {
    const Device& device = picture.device();
    const std::vector<Shape> shapes = band_shapes(picture.shape(), options);
    Subbands subbands(picture, options);
    std::vector<Image>& bands = subbands.bands_;
    bands.reserve(shapes.size());
    subbands.are_together_ = try_whole(Direction::analysis, picture, options, [&](const PictureTransform& transform) {
        const Buffer buffer = transform.allocate_bands();
        transform.run(buffer);
        for (int index = 0; index < std::ssize(shapes); ++index)
            bands.push_back(image_of(device, transform.band(buffer, index)));
    });
    if (subbands.are_together_) return subbands;
    for (const Shape& shape : shapes) bands.emplace_back(device, shape, ImageOptions{.use = Use::transform});
    run_anywhere(device, Direction::analysis, picture, {bands.begin(), bands.end()}, options);
    return subbands;
}

Image inverse_wavelet(const Subbands& subbands) {
    const std::vector<Image>& bands = subbands.bands_;
    const Device& device = bands[0].device();
    Image picture(device, subbands.picture_shape(), subbands.picture_options_);
    const auto run_whole = [&](const PictureTransform& transform) {
        transform.run(bands[0].view().grid->tiles[0].memory);
    };
    if (!subbands.are_together_ || !try_whole(Direction::synthesis, picture, subbands.options(), run_whole)) {
        run_anywhere(device, Direction::synthesis, picture, {bands.begin(), bands.end()}, subbands.options());
    }
    return picture;
}

void forward_wavelet(const Device& device, const Input& picture, const std::vector<Output>& bands,
                     const WaveletOptions& options) {
    run_anywhere(device, Direction::analysis, picture.picture(), checked_bands(bands, picture.shape(), options),
                 options);
}

void inverse_wavelet(const Device& device, const std::vector<Input>& bands, const Output& picture,
                     const WaveletOptions& options) {
    run_anywhere(device, Direction::synthesis, picture.picture(), checked_bands(bands, picture.shape(), options),
                 options);
}

}  // namespace pelwave
