#pragma once

#include <pelwave/metadata.hpp>
#include <pelwave/shape.hpp>

#include "io/tiff/tiff_file.hpp"
#include "support/lost_names.hpp"

namespace pelwave::detail {

/// With a guess where the file does not say.
std::uint16_t photometric_of(const TiffFile& file);

/// Palettes and YCbCr count as the RGB that they become.
ColourSpace read_colour_space(const TiffFile& file, std::vector<std::string>& warnings);

/// From the white point, primaries, transfer function and reference levels. Names those that it cannot describe.
std::optional<ColourDescription> read_colour_description(const TiffFile& file, ColourSpace space, LostNames& lost);

/// The photometric interpretation, and the chromaticities of a description. The description itself is in the profile.
void write_colour_tags(TiffFile& file, const Metadata& metadata);

/// Between the signed a* and b* of TIFF's CIELab and the unsigned ones of `ColourSpace::lab`, either way.
void flip_lab_signs(std::span<std::uint8_t> rows, const Shape& shape);

}  // namespace pelwave::detail
