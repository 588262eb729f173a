#pragma once

#include "codec/decode/open_file.hpp"
#include "device/device_state.hpp"

namespace pelwave::detail {

/// Cuts a file's view into pieces that should fit on a device. It is an estimate: a piece that does not is halved.
class PieceSizes {
public:
    PieceSizes(DeviceState& device, const OpenFile& file);

    /// A piece's share of what fits; 1 is all of it.
    [[nodiscard]] double load_of(const Rect& piece) const;

    /// After a piece did not fit, only smaller ones count as fitting.
    void refuse(const Rect& piece);

    /// Nothing for a piece that is too small to gain by it.
    [[nodiscard]] std::optional<std::pair<Rect, Rect>> halves(const Rect& piece) const;

    /// The strip of the view that starts at that row.
    [[nodiscard]] Rect strip_from(std::int64_t top) const;

private:
    /// The last edge of a tile after `least` and up to `place`, or else `place`.
    [[nodiscard]] std::int64_t cut_near(std::int64_t place, std::int64_t least, bool across) const;

    const OpenFile& file_;
    double samples_per_pixel_ = 0;
    double most_pixels_;
};

}  // namespace pelwave::detail
