#pragma once

#include <pelwave/frame_layout.hpp>
#include <pelwave/shape.hpp>

#include "codestream/boxes.hpp"

namespace pelwave::detail {

/// Throws, naming the feature, if the decoder would not give the file's true samples.
void check_decodable(const FileStructure& file, const Parameters& parameters);

/// The one shape that holds all the components. Throws if they differ.
Shape shape_of(const std::vector<ComponentInfo>& components, bool planar);

/// The plain planes that hold them. Throws if they differ by more than subsampled chroma.
FrameLayout planes_of(const std::vector<ComponentInfo>& components);

}  // namespace pelwave::detail
