#pragma once

#include <pelwave/wavelet.hpp>

#include "ops/transform_plan.hpp"

namespace pelwave::detail {

/// The transform of a patch of a plain format in its device's queue, with all bands in one buffer.
class PictureTransform {
public:
    PictureTransform(const Device& device, Direction direction, Patch picture, const WaveletOptions& options,
                     const Format& band_format);

    /// The narrowest format that holds every coefficient of such a picture.
    static Format band_format(const Format& picture, const WaveletOptions& options);

    static Rect area_of(const Extent& extent, const Point& origin);

    [[nodiscard]] Buffer allocate_bands() const;

    /// A band's part of a buffer from `allocate_bands`.
    [[nodiscard]] Patch band(const Buffer& bands, int index) const;

    void run(const Buffer& bands) const;

    struct Key;
    struct Plan;

private:
    const Device& device_;
    Patch picture_;
    std::shared_ptr<const Plan> plan_;
};

}  // namespace pelwave::detail
