#pragma once

#include <pelwave/operand.hpp>

#include "image/storage/patch.hpp"

namespace pelwave::detail {

/// A part of a picture that lies in one patch. That of a wrapping picture may run over the far edges.
struct Window {
    Patch patch;
    Region region;
    Extent whole;
};

inline Extent extent_of(const Region& region) {
    return {static_cast<std::size_t>(region.x.size()), static_cast<std::size_t>(region.y.size()),
            static_cast<std::size_t>(region.z.size())};
}

inline Box box_of(const Region& region) {
    return Box::at({static_cast<std::size_t>(region.x.begin), static_cast<std::size_t>(region.y.begin),
                    static_cast<std::size_t>(region.z.begin)},
                   extent_of(region));
}

/// The least region of a window that holds every pixel that reads within `wanted` come to.
Region held_region(const Region& wanted, const Extent& whole, Border border);

/// A box of the picture, and where it lies in a window.
struct HeldPart {
    Box in_picture;
    Box in_window;
};

/// One, unless the region runs over an edge.
std::vector<HeldPart> held_parts_of(const Region& held, const Extent& whole);

}  // namespace pelwave::detail
