#pragma once

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

// Filters work on each component by itself, in floats, and never across the layers of an array.
// The target has the source's components, in any format. Results round and saturate as in `copy`.
namespace pelwave {

enum class Filter {
    nearest,  ///< Exact: no sample passes through a float that `copy` would keep from one.
    linear,   ///< A triangle, widened when shrinking so that no pixel is skipped.
    lanczos,  ///< Three lobes, widened likewise.
    area,     ///< The mean of what each new pixel covers.
};

/// To the target's size. The pictures' outer edges meet, and weights that fall outside them are left out.
PELWAVE_API void resample(const Device& device, const Input& source, const Output& target,
                          Filter filter = Filter::lanczos);
PELWAVE_API Image resample(const Image& source, Extent size, Filter filter = Filter::lanczos);
PELWAVE_API Expression resample(const Expression& source, Extent size, Filter filter = Filter::lanczos);

/// Whether `reshape` takes the last component for straight alpha.
inline bool ends_in_alpha(const Shape& shape) {
    return shape.components() == 2 || shape.components() == 4;
}

/// Brings a picture to another size and format, so that white stays white. Colours become BT.709 luma, and greys fill
/// all three colours. While it is resized, each colour is weighted by its alpha, so that hidden ones do not bleed.
PELWAVE_API void reshape(const Device& device, const HostView& source, const WritableView& target,
                         Filter filter = Filter::lanczos);
PELWAVE_API Expression reshape(const Expression& source, const Shape& shape, Filter filter = Filter::lanczos);

/// An odd number of weights for each axis that is filtered. A lone bright pixel becomes the weights, in their order.
struct SeparableFilter {
    std::vector<float> across{};
    std::vector<float> down{};
    std::vector<float> deep{};
    Border border = Border::clamp;
};

PELWAVE_API void convolve(const Device& device, const Input& source, const Output& target,
                          const SeparableFilter& filter);
PELWAVE_API Image convolve(const Image& source, const SeparableFilter& filter);
PELWAVE_API Expression convolve(const Expression& source, const SeparableFilter& filter);

}  // namespace pelwave
