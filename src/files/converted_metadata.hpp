#pragma once

#include <pelwave/files.hpp>

namespace pelwave::detail::files {

inline bool has_same_samples(const Shape& a, const Shape& b) {
    return a.components() == b.components() && a.format.type() == b.format.type() &&
           a.format.bits() == b.format.bits() && a.format.is_blue_first() == b.format.is_blue_first();
}

/// What stays true of a picture once it is cropped and resized, and has become `to`. The rest is named in warnings.
Metadata converted_metadata(Metadata metadata, const Shape& from, const Shape& to, const ConvertOptions& options,
                            std::vector<std::string>& warnings);

/// The turn that puts a picture upright, to which the metadata and the reader's warnings are then suited. A
/// georeferenced picture stays as it is stored, since GDAL places it so.
Turn take_upright_turn(Turn orientation, Metadata& metadata, std::vector<std::string>& warnings);

}  // namespace pelwave::detail::files
