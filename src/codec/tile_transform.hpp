#pragma once

#include "codec/block_coder.hpp"
#include "codestream/decode_window.hpp"
#include "codestream/layout.hpp"
#include "ops/transform_plan.hpp"

// What a codestream's parameters ask of the transforms and the block coders, in either direction.
namespace pelwave::detail {

/// Where a picture's components lie in one buffer.
struct PictureMap {
    SampleType sample = SampleType::u8;
    std::vector<Placement> components;
    /// Its number among the plan's `PictureBuffers`.
    int buffer = 0;

    /// For patches of one buffer and sample type that take the components in order, each from its top left corner.
    /// Without a size, the patches start at the origin of the reference grid.
    static PictureMap of(std::span<const Patch> patches, const ImageSize* size = nullptr);

    bool operator==(const PictureMap&) const = default;
};

/// The narrowest that holds every tile's indices.
SampleType index_type_for(const Parameters& parameters, Direction direction);

/// What the indices and the LL bands of all levels take, for each sample.
inline double transform_bytes_per_sample(SampleType index_type, const ComponentCoding& coding) {
    const auto index_bytes = static_cast<double>(size_of(index_type));
    return index_bytes + (coding.reversible ? index_bytes : sizeof(float)) / 3;
}

/// By component and band.
using BandPlaces = std::vector<std::vector<Placement>>;

/// Adds the transforms of a tile's wanted components. Those of a colour transform are wanted together.
BandPlaces add_tile(TransformPlan& plan, const Parameters& parameters, std::size_t tile, const PictureMap& picture,
                    const DecodeWindow& wanted = {});

/// `area` is that of a block of the band, whose indices lie at `place`.
QuantisedBlock quantised_block(const ComponentParameters& component, int band, const Rect& area, const Placement& place,
                               Direction direction);

}  // namespace pelwave::detail
