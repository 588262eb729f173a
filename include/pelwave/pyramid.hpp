#pragma once

#include <memory>

#include <pelwave/encoder.hpp>
#include <pelwave/picture_file.hpp>

// Tiled TIFF with a pyramid, whose levels are halved on the device until one tile holds the last. These are in the
// library pelwave::io. They hold a row of tiles for each level, and the coded tiles wait in an unlinked file in
// $TMPDIR, or /var/tmp. Directories come first, so any sink will do.
namespace pelwave {

struct PyramidOptions {
    /// Multiples of 16.
    Extent tile{256, 256};
    /// 8-bit RGB is always laid out as an Aperio slide, which OpenSlide opens. This refuses any other picture.
    bool as_svs = false;
};

/// Throws unless the tiles suit TIFF, and the encoder's options give raw codestreams of one tile.
PELWAVE_API void validate(const PyramidOptions& pyramid, const EncodeOptions& encoding);

/// With JPEG 2000 tiles: compression 33005, or 34712 for RGB of other than 8 bits.
PELWAVE_API EncodeReport encode_pyramid(Encoder& encoder, const Shape& shape, const RowReader& read, Sink& sink,
                                        const Metadata& metadata = {}, const PyramidOptions& options = {});

/// A cloud-optimised GeoTIFF, with deflated tiles of 512x512. `check_writable` for an unpacked TIFF names what it
/// does not carry. The sink must outlive the writer.
PELWAVE_API std::unique_ptr<PictureWriter> create_cloud_optimised_tiff(const Device& device, const Shape& shape,
                                                                       Sink& sink, const Metadata& metadata = {});

}  // namespace pelwave
