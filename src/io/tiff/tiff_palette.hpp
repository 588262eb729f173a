#pragma once

#include "io/rows.hpp"
#include "io/tiff/tiff_file.hpp"

namespace pelwave::detail {

/// Turns rows of indices into RGB. Components after the index, such as alpha, are scaled to the colours' depth.
class TiffPalette {
public:
    TiffPalette(const TiffFile& file, const Shape& stored);

    /// Of the picture that it makes.
    [[nodiscard]] const Shape& shape() const { return shape_; }

    void look_up(ByteSpan indices, WritableBytes row) const;

private:
    Shape stored_;
    Shape shape_;
    /// Red, green and blue of each entry.
    std::vector<std::uint16_t> colours_;
};

}  // namespace pelwave::detail
