#pragma once

#include <pelwave/encoder.hpp>

// OpenEXR compressed with HTJ2K, as its version 3.4 has it. These are in the library pelwave::io. A `Reader` opens
// such files. None of it needs the OpenEXR library.
namespace pelwave {

struct ExrOptions {
    /// An OpenEXR file that the picture comes from. The new file gets the attributes and the channels' names of that
    /// part of it, in place of what the metadata says.
    const Source* original = nullptr;
    std::size_t part = 0;
};

/// The options with OpenEXR's own code-blocks and levels, where they have the defaults.
PELWAVE_API EncodeOptions exr_encode_options(EncodeOptions options = {});
/// Throws unless the encoder's options give lossless, raw codestreams of HTJ2K.
PELWAVE_API void validate(const ExrOptions& exr, const EncodeOptions& encoding);

/// For halves, floats or 32-bit unsigned integers. The chunks have 256 rows, and go to the device in batches. If the
/// sink cannot overwrite, the file waits in memory until it is whole.
PELWAVE_API EncodeReport encode_exr(Encoder& encoder, const Shape& shape, const RowReader& read, Sink& sink,
                                    const Metadata& metadata = {}, const ExrOptions& options = {});

}  // namespace pelwave
