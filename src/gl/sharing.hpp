#pragma once

#include <functional>

#include <pelwave/gl.hpp>

namespace pelwave::detail {

/// Gives `work` the texture's own texels as an image of the device, if the two can share.
/// Otherwise it does nothing, and the route says why.
gl::Route try_sharing(const Device& device, const gl::Texture& texture, cl_mem_flags access,
                      const std::function<void(const Image& texels)>& work);

}  // namespace pelwave::detail
