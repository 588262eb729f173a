#pragma once

#include <pelwave/wavelet.hpp>

#include "ops/transform_plan.hpp"

namespace pelwave::detail {

/// The transform of one whole picture in its device's queue, as the public operations run it.
class PictureTransform {
public:
    PictureTransform(Direction direction, const Image& picture, const WaveletOptions& options,
                     const Format& band_format);

    /// The narrowest format that holds every coefficient of such a picture.
    static Format band_format(const Format& picture, const WaveletOptions& options);

    [[nodiscard]] Buffer allocate_bands() const { return picture_.device().state().allocate(plan_.band_bytes()); }

    /// A band's part of a buffer from `allocate_bands`.
    [[nodiscard]] Image band(const Buffer& bands, int index) const;

    void run(const Buffer& bands) const;

private:
    Image picture_;
    int levels_;
    Format band_format_;
    Rect area_;
    TransformPlan plan_;
    std::vector<Placement> places_;
};

}  // namespace pelwave::detail
