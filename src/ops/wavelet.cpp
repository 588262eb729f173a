#include <pelwave/wavelet.hpp>

#include "image/storage.hpp"
#include "ops/picture_transform.hpp"
#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

const Image& Subbands::band(int level, Orientation orientation) const {
    const int levels = options_.levels;
    if (orientation == Orientation::ll ? level != levels : level < 1 || level > levels) {
        fail(ErrorKind::argument, "level {0} has no such band: LL is at level {1}, and the others at 1 to {1}", level,
             levels);
    }
    return bands_[band_index(levels, level, static_cast<int>(orientation))];
}

Subbands forward_wavelet(const Image& picture, const WaveletOptions& options) {
    const PictureTransform transform(Direction::analysis, picture, options,
                                     PictureTransform::band_format(picture.shape().format, options));
    const Buffer buffer = transform.allocate_bands();
    transform.run(buffer);
    std::vector<Image> bands;
    bands.reserve(band_count(options.levels));
    for (int index = 0; index < band_count(options.levels); ++index) bands.push_back(transform.band(buffer, index));
    return {picture.shape(), options, std::move(bands)};
}

Image inverse_wavelet(const Subbands& subbands) {
    const Image& low = subbands.band(subbands.options().levels, Orientation::ll);
    Image picture(low.device(), subbands.picture_shape());
    PictureTransform(Direction::synthesis, picture, subbands.options(), low.shape().format).run(low.storage().buffer);
    return picture;
}

}  // namespace pelwave
