#pragma once

#include <pelwave/frame_layout.hpp>
#include <pelwave/inspect.hpp>
#include <pelwave/operand.hpp>

namespace pelwave::detail {

Format format_of(const ComponentInfo& component, int channels = 1);

/// The one shape that holds all the components. Throws if they differ.
Shape common_shape(const std::vector<ComponentInfo>& components, bool planar);

/// A shape for each.
std::vector<Shape> own_shapes(const std::vector<ComponentInfo>& components);

/// The plain planes that hold them. Throws if they differ by more than subsampled chroma.
FrameLayout planes_of(const std::vector<ComponentInfo>& components);

/// Throws unless the components can be decoded into such a picture.
void check_target(const std::vector<ComponentInfo>& components, const Shape& target);
/// The same for planes that take the components in order, and for a stored frame.
void check_target(const std::vector<ComponentInfo>& components, const std::vector<Shape>& planes);
void check_target(const std::vector<ComponentInfo>& components, const FrameLayout& layout);

/// For a part of a target that the kernels cannot write. Returns when it is done.
void copy_to_part(const Image& decoded, const Output& target, const Box& box);

}  // namespace pelwave::detail
