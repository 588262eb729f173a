#pragma once

#include <pelwave/decoder.hpp>
#include <pelwave/picture_file.hpp>

namespace pelwave::detail::files {

/// Decodes a file strip by strip into sinks, so that memory does not follow the picture.
struct StripDecoding {
    /// A file for each sink: the whole picture, or for PGX a component each.
    void write_pictures(PictureForm format, const PictureWriteOptions& writing, const std::vector<Sink*>& sinks) const;

    /// Raw samples: pixel by pixel, or plane after plane with a pass over the file for each.
    void write_samples(bool interleaved, bool big_endian, Sink& sink) const;

    Device device;
    Reader reader;
    /// As `decoded_info` gives it for the options.
    const FileInfo& file;
    DecodeOptions options;
    Control control;
    bool is_cloud_optimised = false;
};

Shape shape_of_channel(const FileInfo& file, std::size_t channel);

}  // namespace pelwave::detail::files
