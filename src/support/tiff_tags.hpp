#pragma once

#include <cstdint>

// The numbers of TIFF 6.0 and its supplements, for code that does without libtiff.
namespace pelwave::detail::tiff {

constexpr std::uint16_t new_subfile_type = 254, image_width = 256, image_length = 257, bits_per_sample = 258,
                        compression = 259, photometric = 262, image_description = 270, strip_offsets = 273,
                        orientation = 274, samples_per_pixel = 277, rows_per_strip = 278, strip_byte_counts = 279,
                        x_resolution = 282, y_resolution = 283, planar_configuration = 284, resolution_unit = 296,
                        predictor = 317, tile_width = 322, tile_length = 323, tile_offsets = 324,
                        tile_byte_counts = 325, sub_ifds = 330, extra_samples = 338, sample_format = 339, xmp = 700,
                        image_depth = 32997, icc_profile = 34675, gdal_no_data = 42113;

/// Bits of NewSubfileType.
constexpr std::uint64_t reduced_resolution = 1, transparency_mask = 4;

/// Values of Compression.
constexpr std::uint64_t deflate = 8, aperio_ycbcr = 33003, libvips_jpeg2000 = 33004, aperio_rgb = 33005,
                        jpeg2000 = 34712;

constexpr bool is_jpeg2000(std::uint64_t scheme) {
    return scheme == aperio_ycbcr || scheme == libvips_jpeg2000 || scheme == aperio_rgb || scheme == jpeg2000;
}

}  // namespace pelwave::detail::tiff
