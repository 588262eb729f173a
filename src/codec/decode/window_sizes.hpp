#pragma once

#include "codec/block_coder.hpp"
#include "codec/decode/open_request.hpp"
#include "device/device_state.hpp"

namespace pelwave::detail {

inline double pixels_in(const Rect& area) {
    return static_cast<double>(area.width()) * static_cast<double>(area.height());
}

/// Estimates what a request takes of a device, and cuts its area into parts.
class WindowSizes {
public:
    /// A part has at most `most_samples`, whatever would fit.
    WindowSizes(const DeviceState& device, const OpenRequest& request, double most_samples);

    /// Of the whole area.
    [[nodiscard]] double samples() const { return samples_per_pixel_ * pixels_in(request_.selection.area); }
    /// The device memory for its coded bytes, the block coder and the transform. Without its pack, a generous guess.
    [[nodiscard]] double working_bytes(const SegmentPack* pack = nullptr) const;
    /// Of those, the indices and LL bands.
    [[nodiscard]] double transform_bytes() const { return transform_bytes_; }
    /// The samples once in a plane and once as an output, unless the wavelet writes the caller's own image.
    [[nodiscard]] double output_bytes() const { return 2 * picture_bytes_; }

    /// Of a part that should fit.
    [[nodiscard]] double most_pixels() const { return most_pixels_; }

    /// What counts against `most_pixels`.
    [[nodiscard]] double cost_of(const Rect& part) const;

    /// Nothing for a part that is too small to gain by it.
    [[nodiscard]] std::optional<std::pair<Rect, Rect>> halves(const Rect& part) const;

    /// The strip of the area that starts at that row, if parts may have so many pixels.
    [[nodiscard]] Rect strip_from(std::int64_t top, double most_pixels) const;

private:
    [[nodiscard]] double scratch_bytes_of(const SegmentPack& pack) const;

    /// The last edge of a tile after `least` and up to `wanted`, or else `wanted`.
    [[nodiscard]] std::int64_t cut_near(std::int64_t wanted, std::int64_t least, bool across) const;

    const OpenRequest& request_;
    double samples_per_pixel_ = 0;
    double transform_bytes_ = 0;
    double most_scratch_bytes_ = 0;
    double picture_bytes_ = 0;
    QuantisedBlock largest_block_;
    double most_pixels_;
    double budget_;
};

}  // namespace pelwave::detail
