#include "io/tiff/tiff_header.hpp"

#include <algorithm>
#include <cstring>

#include "io/formats.hpp"
#include "io/tiff/tiff_metadata.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"
#include "support/tiff_exif.hpp"

// Interleaved strips without compression, which every program reads and which cost no time. libtiff writes a directory
// with empty strips, whose offsets and sizes are then filled in. So the directory comes first, and nothing seeks back.
namespace pelwave::detail {

namespace {

/// A classic TIFF counts its bytes in 32 bits.
bool needs_big_tiff(const Shape& shape, const Metadata& metadata) {
    constexpr std::size_t directory_bytes = 1 << 20;
    const std::size_t attached =
        metadata.icc_profile.size() + metadata.xmp.size() + metadata.geotiff.size() + 8 * metadata.exif.size();
    return tiff_row_bytes(shape) * shape.extent.height + attached + directory_bytes > UINT32_MAX;
}

std::string directory_with_empty_strips(const Shape& shape, const Metadata& metadata, std::size_t strip_rows) {
    const Format& format = shape.format;
    VectorSink sink;
    TiffFile file(sink, needs_big_tiff(shape, metadata));
    file.set(TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(shape.extent.width));
    file.set(TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(shape.extent.height));
    file.set(TIFFTAG_ROWSPERSTRIP, static_cast<std::uint32_t>(strip_rows));
    file.set(TIFFTAG_SAMPLESPERPIXEL, shape.components());
    file.set(TIFFTAG_BITSPERSAMPLE, tiff_depth(format));
    file.set(TIFFTAG_SAMPLEFORMAT, format.is_float()    ? SAMPLEFORMAT_IEEEFP
                                   : format.is_signed() ? SAMPLEFORMAT_INT
                                                        : SAMPLEFORMAT_UINT);
    file.set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    file.set(TIFFTAG_COMPRESSION, COMPRESSION_NONE);
    write_tiff_metadata(file, shape.components(), metadata);
    file.check(TIFFWriteCheck(file.get(), 0, "") == 1);
    file.finish();
    return {sink.bytes.begin(), sink.bytes.end()};
}

/// libtiff would write only the tags of Exif that it knows.
std::string with_exif(const std::string& header, TiffTags exif, std::size_t word) {
    const MemorySource source(as_byte_span(header));
    TiffTags tags = copied_tags(TiffDirectory(source), [](std::uint16_t) { return true; });
    tags.merge(std::move(exif));
    std::vector<std::uint8_t> file(header.data(), header.data() + word);
    TiffTags::put(file, 2 * word, word);
    tags.append_to(file, word, true);
    return {file.begin(), file.end()};
}

/// Gives a tag of the first directory its values. An entry is a tag and a type of 2 bytes each, then a count and the
/// values or their offset, each of 4 bytes, or of 8 in BigTIFF.
template <typename ValueAt>
void fill_in_tag(std::string& header, std::uint32_t tag, ValueAt&& value_at) {
    const auto number = [&](std::size_t offset, std::size_t bytes) {
        std::uint64_t value = 0;
        std::memcpy(&value, &header.at(offset), bytes);
        return value;
    };
    const bool is_big = number(2, 2) == TIFF_VERSION_BIG;
    const std::size_t word = is_big ? 8 : 4;
    std::size_t entry = number(word, word) + (is_big ? 8 : 2);
    while (number(entry, 2) != tag) entry += 4 + 2 * word;
    const std::size_t value_bytes = TIFFDataWidth(static_cast<TIFFDataType>(number(entry + 2, 2)));
    const std::size_t count = number(entry + 4, word);
    const std::size_t field = entry + 4 + word;
    const std::size_t start = count * value_bytes <= word ? field : number(field, word);
    for (std::size_t index = 0; index < count; ++index) {
        const std::uint64_t value = value_at(index);
        if (value_bytes < 8 && value >> 8 * value_bytes != 0)
            fail(ErrorKind::file, "cannot write the TIFF: libtiff gave tag {} too small a type for {}", tag, value);
        std::memcpy(&header.at(start + index * value_bytes), &value, value_bytes);
    }
}

}  // namespace

// Hardly any program reads signed samples that are packed, and programs disagree on the byte order of 24 bits.
int tiff_depth(const Format& format) {
    const bool is_widened = format.is_signed() || format.bits() == 24;
    return is_widened ? Format(Format::integer(format.bits()).type()).bits() : format.bits();
}

std::size_t tiff_row_bytes(const Shape& shape) {
    return divide_up(shape.extent.width * shape.components() * tiff_depth(shape.format), 8);
}

std::string tiff_header(const Shape& shape, const Metadata& metadata) {
    constexpr std::size_t usual_strip_bytes = 256 << 10;
    // For programs that map the file.
    constexpr std::size_t alignment = 16;
    const std::size_t row_bytes = tiff_row_bytes(shape);
    const std::size_t height = shape.extent.height;
    const std::size_t strip_rows = std::clamp<std::size_t>(usual_strip_bytes / row_bytes, 1, height);
    std::string header = directory_with_empty_strips(shape, metadata, strip_rows);
    if (const auto exif = tags_in_exif(metadata.exif))
        header = with_exif(header, *exif, needs_big_tiff(shape, metadata) ? 8 : 4);
    header.resize(round_up(header.size(), alignment));
    fill_in_tag(header, TIFFTAG_STRIPOFFSETS,
                [&](std::size_t strip) { return header.size() + strip * strip_rows * row_bytes; });
    fill_in_tag(header, TIFFTAG_STRIPBYTECOUNTS,
                [&](std::size_t strip) { return std::min(strip_rows, height - strip * strip_rows) * row_bytes; });
    return header;
}

}  // namespace pelwave::detail
