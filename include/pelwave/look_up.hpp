#pragma once

#include <vector>

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

// Look-up tables. Their entries are the target's values, which round and saturate as in `copy`.
namespace pelwave {

struct LookUpTable {
    /// Entry after entry, each of `components` numbers.
    std::vector<float> values;
    /// 1 for a curve that serves all components. Otherwise each has its own, or a grey source gets that many colours.
    int components = 1;
    /// 1, or 3 for a cube of RGB entries in which red runs fastest, as in a .cube file. Alpha passes through it.
    int dimensions = 1;
    /// The source's values at the first and the last entry. By default all that an integer format holds, or 0 to 1.
    std::optional<ValueRange> domain = std::nullopt;
};

/// Between entries, curves are interpolated linearly and cubes tetrahedrally.
PELWAVE_API void look_up(const Device& device, const Input& source, const Output& target, const LookUpTable& table);

/// By default the result has the source's samples, in as many components as it needs.
PELWAVE_API Shape looked_up_shape(const Shape& source, const LookUpTable& table);
PELWAVE_API Expression look_up(const Expression& source, const LookUpTable& table,
                               const std::optional<Format>& format = std::nullopt);
PELWAVE_API Image look_up(const Image& source, const LookUpTable& table,
                          const std::optional<Format>& format = std::nullopt);

}  // namespace pelwave
