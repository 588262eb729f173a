#pragma once

#include <pelwave/frame_layout.hpp>

#include "codec/block_coder.hpp"
#include "codestream/layout.hpp"
#include "codestream/wanted.hpp"
#include "ops/transform_plan.hpp"

// What a codestream's parameters ask of the transforms and the block coders, in either direction.
namespace pelwave::detail {

/// Where a picture's components lie in one buffer.
struct PictureMap {
    SampleType sample = SampleType::u8;
    std::vector<Placement> components;
    /// Its number among the plan's buffers.
    int buffer = 0;

    /// For components that all have the image's size.
    static PictureMap of(const Patch& patch, const ImageSize& size);
    /// For the plain samples of such a frame, from the buffer's start.
    static PictureMap of(const FrameLayout& layout, const ImageSize& size);

    bool operator==(const PictureMap&) const = default;
};

/// The narrowest that holds every tile's indices.
SampleType index_type_for(const Parameters& parameters, Direction direction);

/// By component and band.
using BandPlaces = std::vector<std::vector<Placement>>;

/// Adds the transforms of a tile's wanted components. Those of a colour transform are wanted together.
BandPlaces add_tile(TransformPlan& plan, const Parameters& parameters, std::size_t tile, const PictureMap& picture,
                    const Wanted& wanted = {});

/// `area` is that of a block of the band, whose indices lie at `place`.
QuantisedBlock quantised_block(const ComponentParameters& component, int band, const Rect& area, const Placement& place,
                               Direction direction);

}  // namespace pelwave::detail
