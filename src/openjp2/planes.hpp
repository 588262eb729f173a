#pragma once

#include <pelwave/pelwave.h>

#include <memory>
#include <span>
#include <vector>

#include "support/rect.hpp"

// Pictures as a plane for each component, in the forms that OpenJPEG's callers have them.
namespace pelwave::openjp2 {

using detail::Rect;

struct TileGrid {
    [[nodiscard]] std::int64_t columns() const { return detail::divide_up(picture.x1 - first.x0, first.width()); }
    [[nodiscard]] std::int64_t rows() const { return detail::divide_up(picture.y1 - first.y0, first.height()); }
    [[nodiscard]] std::int64_t count() const { return columns() * rows(); }
    /// Within the picture. Throws if there is no such tile.
    [[nodiscard]] Rect area(std::int64_t tile) const;

    Rect picture;
    Rect first;
};

/// The samples of one component that lie in an area of its own grid, without gaps between the rows.
struct Plane {
    [[nodiscard]] std::size_t bytes() const;
    [[nodiscard]] PelwavePlane for_library() const;

    Rect area;
    PelwaveChannel channel;
    std::byte* data = nullptr;
};

using Planes = std::vector<Plane>;

PelwaveSampleType narrowest_type(std::uint32_t bits, bool is_signed);
bool is_signed(PelwaveSampleType type);

/// Those of an area of the reference grid, without memory.
Planes planes_in(const Rect& area, std::span<const PelwaveChannel> channels, std::uint32_t reduce = 0);
std::size_t bytes_of(const Planes& planes);
/// Puts them one after the other, as the data of a tile has them.
void place_in(Planes& planes, void* memory);

/// These copy where the two areas overlap. The second clamps to the target's bits, and returns whether it had to.
void copy_samples(const Plane& from, const Plane& to);
bool copy_clamped(const Plane& from, const Plane& to);

/// Unset memory. With `may_spill`, more than a few hundred MiB lie in an unlinked file in $TMPDIR, or /var/tmp.
std::shared_ptr<void> plane_memory(std::size_t bytes, bool may_spill);

}  // namespace pelwave::openjp2
