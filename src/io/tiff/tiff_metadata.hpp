#pragma once

#include <pelwave/metadata.hpp>
#include <pelwave/shape.hpp>

#include "io/tiff/tiff_file.hpp"

namespace pelwave::detail {

/// With a guess where the file does not say.
std::uint16_t photometric_of(const TiffFile& file);

/// For a directory that was just read. Palettes and YCbCr count as the RGB that they become.
Metadata read_tiff_metadata(TiffFile& file, std::vector<std::string>& warnings);

/// Between the signed a* and b* of TIFF's CIELab and the unsigned ones of `ColourSpace::lab`, either way.
void flip_lab_signs(std::span<std::uint8_t> rows, const Shape& shape);

void write_tiff_metadata(TiffFile& file, int components, const Metadata& metadata);

}  // namespace pelwave::detail
