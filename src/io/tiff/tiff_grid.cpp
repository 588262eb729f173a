#include "io/tiff/tiff_grid.hpp"

#include <algorithm>

#include "io/rows.hpp"
#include "io/tiff/tiff_metadata.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

bool is_planar(const TiffFile& file) {
    return file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
}

bool is_jpeg_ycbcr(const TiffFile& file) {
    return file.field<std::uint16_t>(TIFFTAG_COMPRESSION) == COMPRESSION_JPEG &&
           photometric_of(file) == PHOTOMETRIC_YCBCR && !is_planar(file);
}

Format stored_sample_format(const TiffFile& file) {
    const int bits = file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE, 1);
    const int kind = file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT);
    const bool is_float = kind == SAMPLEFORMAT_IEEEFP;
    if (kind >= SAMPLEFORMAT_COMPLEXINT) fail(ErrorKind::unsupported, "TIFF of complex samples is not supported");
    if (bits < 1 || bits > 32 || (is_float && bits != 16 && bits != 32)) {
        fail(ErrorKind::unsupported,
             "TIFF of {}-bit {} is not supported, only of integers up to 32 bits and floats of 16 or 32", bits,
             is_float ? "floats" : "integers");
    }
    if (is_float) return Format(bits == 16 ? SampleType::f16 : SampleType::f32);
    return Format::integer(bits, kind == SAMPLEFORMAT_INT);
}

/// How many bytes one byte can stand for at most, or 0 if there is no telling.
double greatest_ratio(int compression) {
    switch (compression) {
        case COMPRESSION_NONE: return 1;
        case COMPRESSION_PACKBITS: return 64;
        case COMPRESSION_DEFLATE:
        case COMPRESSION_ADOBE_DEFLATE: return 1032;
        case COMPRESSION_LZW: return 4096;
        case COMPRESSION_LZMA:
        case COMPRESSION_ZSTD: return 65536;
        default: return 0;
    }
}

}  // namespace

void ask_for_plain_samples(TiffFile& file) {
    const int compression = file.field<std::uint16_t>(TIFFTAG_COMPRESSION);
    if (is_jpeg_ycbcr(file)) file.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    if (compression == COMPRESSION_SGILOG || compression == COMPRESSION_SGILOG24)
        file.set(TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
}

TiffGrid::TiffGrid(TiffFile& file, std::uint64_t file_bytes)
    : is_tiled(TIFFIsTiled(file.get()) != 0),
      compression(file.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE)) {
    if (TIFFIsCODECConfigured(compression) == 0) {
        const TIFFCodec* codec = TIFFFindCODEC(compression);
        fail(ErrorKind::unsupported, "the TIFF's compression ({}) is not one that libtiff reads",
             codec != nullptr ? codec->name : std::to_string(compression));
    }
    if (const auto slices = file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1); slices != 1)
        fail(ErrorKind::unsupported, "TIFF of {} slices in one page is not supported", slices);
    ask_for_plain_samples(file);
    const auto size = [&](std::uint32_t tag) -> std::size_t { return file.field<std::uint32_t>(tag, UINT32_MAX); };
    const Extent extent{size(TIFFTAG_IMAGEWIDTH), size(TIFFTAG_IMAGELENGTH)};
    shape = picture_shape(extent, stored_sample_format(file), file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL, 1));
    block = is_tiled ? Extent{size(TIFFTAG_TILEWIDTH), size(TIFFTAG_TILELENGTH)}
                     : Extent{extent.width, std::min(size(TIFFTAG_ROWSPERSTRIP), extent.height)};
    if (extent.pixels() == 0 || block.pixels() == 0)
        fail(ErrorKind::corrupt, "corrupt TIFF: the size is {}x{}", extent.width, extent.height);
    if (is_planar(file)) planes = shape.components();
    needs_rgba_reader = photometric_of(file) == PHOTOMETRIC_YCBCR && !is_jpeg_ycbcr(file);
    check_blocks(file, file_bytes);
}

std::size_t TiffGrid::block_row_bytes() const {
    return divide_up(block.width * block_components() * shape.format.bits(), 8);
}

std::size_t TiffGrid::blocks_across() const {
    return divide_up(shape.extent.width, block.width);
}

std::uint32_t TiffGrid::block_index(std::size_t column, std::size_t y, std::size_t plane) const {
    const std::size_t blocks_down = divide_up(shape.extent.height, block.height);
    return static_cast<std::uint32_t>((plane * blocks_down + y / block.height) * blocks_across() + column);
}

void TiffGrid::check_blocks(const TiffFile& file, std::uint64_t file_bytes) const {
    const char* const name = is_tiled ? "tile" : "strip";
    const std::size_t blocks_down = divide_up(shape.extent.height, block.height);
    const double ratio = greatest_ratio(compression);
    const bool reads_in_place = compression == COMPRESSION_NONE && !needs_rgba_reader;
    for (std::uint32_t index = 0, count = is_tiled ? TIFFNumberOfTiles(file.get()) : TIFFNumberOfStrips(file.get());
         index < count; ++index) {
        // Old JPEG keeps its data in places of its own.
        if (compression == COMPRESSION_OJPEG) return;
        int is_unlisted = 0;
        const std::uint64_t start = TIFFGetStrileOffsetWithErr(file.get(), index, &is_unlisted);
        const std::uint64_t stated = TIFFGetStrileByteCount(file.get(), index);
        if (is_unlisted != 0)
            fail(ErrorKind::cut_short, "cut short: the TIFF lists only {} of its {} {}s", index, count, name);
        if (start == 0 || stated == 0)
            fail(ErrorKind::unsupported, "the TIFF is sparse or unfinished: it has no data for {} {}", name, index);
        const std::size_t rows =
            is_tiled ? block.height : std::min(block.height, shape.extent.height - index % blocks_down * block.height);
        // Subsampled YCbCr takes a third of the bytes at least.
        const double needed =
            static_cast<double>(rows) * static_cast<double>(block_row_bytes()) / (needs_rgba_reader ? 3 : 1);
        const std::uint64_t held = file_bytes - std::min(file_bytes, start);
        if (reads_in_place ? needed > static_cast<double>(held) : stated > held)
            fail(ErrorKind::cut_short, "cut short: the TIFF ends at byte {}, before the end of {} {}", file_bytes, name,
                 index);
        if (ratio > 0 && needed > ratio * static_cast<double>(stated)) {
            fail(ErrorKind::corrupt, "corrupt TIFF: {} {} has {} bytes, too few for its part of a picture of {}", name,
                 index, stated, to_string(shape));
        }
    }
}

}  // namespace pelwave::detail
