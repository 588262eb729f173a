#include "files/decode_strips.hpp"

#include <pelwave/pyramid.hpp>

namespace pelwave::detail::files {

namespace {

void write_raw_rows(const HostView& rows, bool big_endian, Sink& sink) {
    const ByteSpan bytes(reinterpret_cast<const std::uint8_t*>(rows.row(0)), rows.shape().packed_bytes());
    if (!big_endian) return sink.write(bytes);
    std::vector<std::uint8_t> swapped(bytes.size());
    const std::size_t last_byte = size_of(rows.shape().format.type()) - 1;
    for (std::size_t index = 0; index < bytes.size(); ++index) swapped[index] = bytes[index ^ last_byte];
    sink.write(swapped);
}

}  // namespace

Shape shape_of_channel(const FileInfo& file, std::size_t channel) {
    FileInfo alone;
    alone.channels = {file.channels[channel]};
    return decoded_shape(alone);
}

void StripDecoding::write_pictures(PictureForm format, const PictureWriteOptions& writing,
                                   const std::vector<Sink*>& sinks) const {
    DecodeOptions own = options;
    own.planar = format == PictureForm::pgx;
    std::vector<std::unique_ptr<PictureWriter>> writers;
    writers.reserve(sinks.size());
    for (Sink* sink : sinks) {
        if (is_cloud_optimised) {
            writers.push_back(create_cloud_optimised_tiff(device, decoded_shape(file), *sink, file.metadata));
            continue;
        }
        writers.push_back(own.planar ? create_picture(shape_of_channel(file, writers.size()), format, *sink)
                                     : create_picture(decoded_shape(file), format, *sink, file.metadata, writing));
    }
    Decoder(device, own)
        .decode_strips(
            reader,
            [&](const std::vector<HostView>& rows) {
                for (std::size_t index = 0; index < rows.size(); ++index) writers[index]->write_rows(rows[index]);
            },
            control);
    for (const auto& writer : writers) writer->finish();
}

void StripDecoding::write_samples(bool interleaved, bool big_endian, Sink& sink) const {
    for (std::size_t plane = 0; plane < (interleaved ? 1 : file.channels.size()); ++plane) {
        DecodeOptions own = options;
        if (!interleaved)
            own.components = {options.components.empty() ? static_cast<int>(plane) : options.components[plane]};
        Decoder(device, own)
            .decode_strips(
                reader, [&](const std::vector<HostView>& rows) { write_raw_rows(rows[0], big_endian, sink); }, control);
    }
}

}  // namespace pelwave::detail::files
