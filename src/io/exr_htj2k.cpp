#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include <pelwave/exr.hpp>

#include "codestream/byte_writer.hpp"
#include "colour/primaries.hpp"
#include "image/shape.hpp"
#include "io/buffered_output.hpp"
#include "io/fitting.hpp"
#include "io/rows.hpp"
#include "support/arithmetic.hpp"
#include "support/exr_header.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

constexpr std::size_t exr_chunk_rows = 256;

std::string little_endian(std::uint64_t value, std::size_t count = 4) {
    std::string bytes;
    for (std::size_t index = 0; index < count; ++index) bytes += static_cast<char>(value >> 8 * index);
    return bytes;
}

std::string exr_floats(std::initializer_list<double> values) {
    std::string bytes;
    for (const double value : values) bytes += little_endian(std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    return bytes;
}

/// The header of a file of scan lines with one part.
class ExrHeader {
public:
    /// For each component, the name of its channel.
    std::vector<std::string> names;
    std::int32_t top = 0;

    ExrHeader(const Shape& shape, const Metadata& metadata) : names(exr::channel_names(shape.components(), metadata)) {
        const std::string window =
            little_endian(0, 8) + little_endian(shape.extent.width - 1) + little_endian(shape.extent.height - 1);
        attributes_["dataWindow"] = attributes_["displayWindow"] = {"box2i", window};
        attributes_["screenWindowCenter"] = {"v2f", exr_floats({0, 0})};
        attributes_["screenWindowWidth"] = attributes_["pixelAspectRatio"] = {"float", exr_floats({1})};
        if (const auto& resolution = metadata.resolution) {
            attributes_["xDensity"] = {"float", exr_floats({resolution->x * metres_per_inch})};
            attributes_["pixelAspectRatio"] = {"float", exr_floats({resolution->y / resolution->x})};
        }
        if (const auto xy = metadata.colour ? chromaticities_of(metadata.colour->primaries) : std::nullopt) {
            const auto [wx, wy, rx, ry, gx, gy, bx, by] = *xy;
            attributes_["chromaticities"] = {"chromaticities", exr_floats({rx, ry, gx, gy, bx, by, wx, wy})};
        }
    }

    ExrHeader(const Shape& shape, const Source& original, std::size_t index) {
        const exr::File file(original);
        if (index >= file.parts.size()) fail(ErrorKind::argument, "the OpenEXR file has no part {}", index);
        const exr::Part& part = file.parts[index];
        const exr::Picture picture = part.picture();
        for (const int channel : picture.order) names.push_back(picture.channels[channel].name);
        const std::string window = part.value("dataWindow", "box2i");
        const auto side = [&](std::size_t at) -> std::uint32_t {
            return exr::number_at(window, at + 8) - exr::number_at(window, at) + 1;
        };
        if (std::ssize(names) != shape.components() || Extent{side(0), side(4)} != shape.extent)
            fail(ErrorKind::argument, "the picture is {}, and its original has another size or other channels",
                 to_string(shape));
        top = static_cast<std::int32_t>(exr::number_at(window, 4));

        const std::set<std::string> of_storage{
            "chunkCount", "dwaCompressionLevel", "lossyHTJ2KQuality", "tiles", "type", "version"};
        for (const auto& [name, type, value] : part.attributes) {
            if (!of_storage.contains(name))
                attributes_[name] = {type, ByteReader(original, value, "an attribute").text(value.size())};
        }
    }

    /// For each component, the place of its channel among all, which are sorted by name.
    [[nodiscard]] std::vector<std::size_t> channels() const {
        std::vector<std::string> sorted = names;
        std::ranges::sort(sorted);
        std::vector<std::size_t> places;
        places.reserve(names.size());
        for (const std::string& name : names) places.push_back(std::ranges::lower_bound(sorted, name) - sorted.begin());
        return places;
    }

    std::string bytes(SampleType type) {
        constexpr std::size_t longest_short_name = 31;
        std::size_t longest_name = 0;
        std::string list;
        for (const std::string& name : std::set(names.begin(), names.end())) {
            // Its type, four bytes of flags, and its subsampling.
            list += name + '\0' +
                    little_endian(type == SampleType::u32   ? 0
                                  : type == SampleType::f16 ? 1
                                                            : 2,
                                  8) +
                    little_endian(1) + little_endian(1);
            longest_name = std::max(longest_name, name.size());
        }
        attributes_["channels"] = {"chlist", list + '\0'};
        attributes_["compression"] = {"compression", little_endian(exr::htj2k_256, 1)};
        attributes_["lineOrder"] = {"lineOrder", little_endian(0, 1)};

        std::string all;
        for (const auto& [name, typed] : attributes_) {
            all += name + '\0' + typed.first + '\0' + little_endian(typed.second.size()) + typed.second;
            longest_name = std::max({longest_name, name.size(), typed.first.size()});
        }
        constexpr std::uint32_t format_version = 2;
        return std::string(exr_signature) +
               little_endian(format_version | (longest_name > longest_short_name ? exr::long_names : 0)) + all + '\0';
    }

private:
    /// The type and the value, by name.
    std::map<std::string, std::pair<std::string, std::string>> attributes_;
};

/// It says which channel each component is.
ByteVector chunk_header(const std::vector<std::size_t>& channels) {
    ByteVector header{'H', 'T'};
    put_number(header, 2 + 2 * channels.size(), 4);
    put_number(header, channels.size(), 2);
    for (const std::size_t channel : channels) put_number(header, channel, 2);
    return header;
}

/// Each row has those of all channels, one after the other.
ByteVector uncompressed_chunk(const HostView& rows, const std::vector<std::size_t>& channels) {
    const Shape& shape = rows.shape();
    const std::size_t sample_bytes = size_of(shape.format.type()), width = shape.extent.width,
                      step = shape.format.channels();
    ByteVector chunk(shape.packed_bytes());
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        for (std::size_t c = 0; c < channels.size(); ++c) {
            copy_samples(width, sample_bytes, rows.row(y, static_cast<int>(c / step)) + c % step * sample_bytes, step,
                         &chunk[(y * channels.size() + channels[c]) * width * sample_bytes], 1);
        }
    }
    return chunk;
}

}  // namespace

EncodeOptions exr_encode_options(EncodeOptions options) {
    if (options.block == EncodeOptions().block) options.block = {128, 32};
    options.levels = options.levels.value_or(5);
    return options;
}

void validate(const ExrOptions& /*exr*/, const EncodeOptions& encoding) {
    if (encoding.coder != BlockCoder::ht || encoding.container != Container::bare || encoding.tile)
        fail(ErrorKind::argument, "OpenEXR's chunks are raw codestreams of HTJ2K, of one tile each");
    if (encoding.quality || encoding.step || encoding.bytes || !encoding.bpp.empty() || encoding.psnr ||
        !encoding.profile.empty() || !encoding.input_colour.empty() || encoding.resolution) {
        fail(ErrorKind::argument, "OpenEXR is written losslessly, and takes no profile, input colour or resolution");
    }
}

EncodeReport encode_exr(Encoder& encoder, const Shape& shape, const RowReader& read, Sink& sink,
                        const Metadata& metadata, const ExrOptions& options) {
    validate(options, encoder.options());
    check_flat(shape, "written to OpenEXR");
    if (!shape.format.is_float() && (shape.format.type() != SampleType::u32 || shape.format.bits() != 32))
        fail(ErrorKind::unsupported,
             "OpenEXR holds floats and unsigned integers of 32 bits (.jph holds any), and the picture is {}",
             to_string(shape));
    const auto [width, height, depth] = shape.extent;
    if (shape.extent.pixels() == 0 || interleaved_row_bytes(shape) > INT32_MAX / exr_chunk_rows)
        fail(ErrorKind::limit, "a chunk of OpenEXR has 1 byte to 2 GiB, and the picture is {}", to_string(shape));

    const Fitted fitted = fit_to_form(shape, PictureForm::exr, metadata, {});
    ExrHeader header = options.original != nullptr ? ExrHeader(shape, *options.original, options.part)
                                                   : ExrHeader(shape, fitted.carried);
    EncodeReport report{.warnings = fitted.warnings};
    const std::vector<std::size_t> channels = header.channels();
    const ByteVector start = chunk_header(channels);
    const Metadata colours{fitted.carried.colour_space == ColourSpace::rgb ? ColourSpace::rgb : ColourSpace::other};

    BufferedOutput file(sink, true);
    file.write(as_byte_span(header.bytes(shape.format.type())));
    const std::uint64_t table_place = file.position();
    file.write(ByteVector(8 * divide_up(height, exr_chunk_rows)));
    std::string table;

    constexpr std::size_t batch_bytes = 128 << 20;
    const std::size_t batch_rows =
        std::min(height, (batch_bytes / (exr_chunk_rows * interleaved_row_bytes(shape)) + 1) * exr_chunk_rows);
    const HostImage batch(resized(shape, {width, batch_rows}));
    for (std::size_t top = 0; top < height; top += batch_rows) {
        const std::size_t rows = std::min(batch_rows, height - top);
        read(top, batch.view().crop({0, 0, width, rows}));
        std::vector<HostView> chunks;
        for (std::size_t y = 0; y < rows; y += exr_chunk_rows)
            chunks.push_back(batch.view().crop({0, y, width, std::min(exr_chunk_rows, rows - y)}));

        const std::vector<Codestream> coded = encoder.encode_batch(chunks, colours);
        for (std::size_t index = 0; index < chunks.size(); ++index) {
            // A reader tells the two kinds of chunk by their size alone.
            const std::size_t plain_bytes = chunks[index].shape().packed_bytes(),
                              bytes = std::min(start.size() + coded[index].size(), plain_bytes);
            table += little_endian(file.position(), 8);
            file.write(as_byte_span(little_endian(header.top + top + index * exr_chunk_rows) + little_endian(bytes)));
            file.write(bytes < plain_bytes ? start : uncompressed_chunk(chunks[index], channels));
            if (bytes < plain_bytes) file.write(coded[index].bytes());
            report.psnr = coded[index].report.psnr;
        }
    }
    report.bytes = file.size();
    file.seek(table_place);
    file.write(as_byte_span(table));
    file.flush();
    return report;
}

}  // namespace pelwave
