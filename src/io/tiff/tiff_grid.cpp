#include "io/tiff/tiff_grid.hpp"

#include <algorithm>

#include "io/tiff/tiff_colour.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"
#include "support/tiff_tags.hpp"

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
    if (kind >= SAMPLEFORMAT_COMPLEXINT)
        fail(ErrorKind::unsupported,
             "TIFF of complex samples is not supported (store the real and imaginary parts as bands)");
    if (bits < 1 || bits > 32 || (is_float && bits != 16 && bits != 32)) {
        fail(ErrorKind::unsupported,
             "TIFF of {}-bit {} is not supported, only of integers up to 32 bits and floats of 16 or 32 "
             "(gdal_translate -ot {} converts it)",
             bits, is_float ? "floats" : "integers",
             is_float                   ? "Float32"
             : kind == SAMPLEFORMAT_INT ? "Int32"
                                        : "UInt32");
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

std::string compression_name(int compression) {
    switch (compression) {
        case 34933: return "PNG";
        case 22610:
        case 34934: return "JPEG XR";
        case 50002:
        case 52546: return "JPEG XL";
        default: break;
    }
    const TIFFCodec* codec = TIFFFindCODEC(compression);
    return codec != nullptr ? codec->name : "an unknown scheme";
}

}  // namespace

void ask_for_plain_samples(TiffFile& file) {
    const int compression = file.field<std::uint16_t>(TIFFTAG_COMPRESSION);
    if (is_jpeg_ycbcr(file)) file.set(TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    if (compression == COMPRESSION_SGILOG || compression == COMPRESSION_SGILOG24)
        file.set(TIFFTAG_SGILOGDATAFMT, SGILOGDATAFMT_FLOAT);
}

TiffGrid::TiffGrid(TiffFile& file, std::uint64_t file_bytes, const TiffPage& page, Damage& damage)
    : is_tiled(TIFFIsTiled(file.get()) != 0),
      compression(file.field<std::uint16_t>(TIFFTAG_COMPRESSION, COMPRESSION_NONE)),
      has_reversed_bits(file.field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB),
      tiff_(file.get()),
      file_bytes_(file_bytes),
      shift_(page.shift) {
    if (tiff::is_jpeg2000(compression))
        fail(ErrorKind::unsupported, "this page of the TIFF is JPEG 2000, which only decode reads");
    if (TIFFIsCODECConfigured(compression) == 0) {
        fail(ErrorKind::unsupported, "TIFF compressed with {} ({}) is not supported ({})",
             compression_name(compression), compression, tiff_way_out);
    }
    if (const auto slices = file.field<std::uint32_t>(TIFFTAG_IMAGEDEPTH, 1); slices != 1)
        fail(ErrorKind::unsupported, "TIFF of {} slices in one page is not supported (tifffile can save them as pages)",
             slices);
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
    if (compression == COMPRESSION_DEFLATE || compression == COMPRESSION_ADOBE_DEFLATE)
        predictor = file.field<std::uint16_t>(TIFFTAG_PREDICTOR, PREDICTOR_NONE);
    if (page.ends_truncated_stack) {
        damage.note(ErrorKind::cut_short, fmt::format("cut short: the TIFF holds only {} of its stack's {} slices",
                                                      page.slices - 1, page.stated_slices));
    }
    if (page.break_off) damage.note_lost_pages(*page.break_off);
    // Old JPEG keeps its data in places of its own.
    if (compression != COMPRESSION_OJPEG) check_blocks(damage);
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

std::uint32_t TiffGrid::block_count() const {
    return is_tiled ? TIFFNumberOfTiles(tiff_) : TIFFNumberOfStrips(tiff_);
}

std::uint64_t TiffGrid::block_offset(std::uint32_t index) const {
    return TIFFGetStrileOffset(tiff_, index) + shift_;
}

ByteRange TiffGrid::held_bytes(std::uint32_t index) const {
    const std::uint64_t start = std::min(block_offset(index), file_bytes_);
    return {start, start == 0 ? 0 : start + std::min(TIFFGetStrileByteCount(tiff_, index), file_bytes_ - start)};
}

void TiffGrid::to_host_order(WritableBytes rows) const {
    if (const int bits = shape.format.bits(); bits % 8 == 0 && TIFFIsByteSwapped(tiff_) != 0)
        swap_bytes(rows, bits / 8);
}

void TiffGrid::check_blocks(Damage& damage) {
    const std::uint32_t count = block_count();
    for (std::uint32_t index = 0; index < count; ++index) {
        int is_unlisted = 0;
        const std::uint64_t start = TIFFGetStrileOffsetWithErr(tiff_, index, &is_unlisted);
        if (is_unlisted != 0)
            fail(ErrorKind::cut_short, "cut short: the TIFF lists only {} of its {} {}s", index, count, block_name());
        if (start == 0 && TIFFGetStrileByteCount(tiff_, index) == 0 && !needs_rgba_reader) {
            ++absent_blocks;
        } else if (is_whole) {
            is_whole = damage.attempt([&] { check_block(index); });
        }
    }
    if (absent_blocks > 0) is_whole = false;
    // Else a few bytes could ask for any amount of work.
    if (absent_blocks > 0.99 * count && static_cast<double>(shape.extent.pixels()) * shape.components() > 0x1p30) {
        damage.note(ErrorKind::cut_short,
                    fmt::format("the sparse TIFF lacks over 99% of a picture of {}", to_string(shape)));
    }
}

void TiffGrid::check_block(std::uint32_t index) const {
    const char* const name = block_name();
    const std::uint64_t start = block_offset(index);
    const std::uint64_t stated = TIFFGetStrileByteCount(tiff_, index);
    if (start == 0 || stated == 0)
        fail(ErrorKind::cut_short, "cut short: the TIFF is unfinished, and has no data for {} {}", name, index);
    const std::size_t blocks_down = divide_up(shape.extent.height, block.height);
    const std::size_t rows =
        is_tiled ? block.height : std::min(block.height, shape.extent.height - index % blocks_down * block.height);
    // Subsampled YCbCr takes a third of the bytes at least.
    const double needed =
        static_cast<double>(rows) * static_cast<double>(block_row_bytes()) / (needs_rgba_reader ? 3 : 1);
    const std::uint64_t held = file_bytes_ - std::min(file_bytes_, start);
    const bool reads_in_place = compression == COMPRESSION_NONE && !needs_rgba_reader;
    if (reads_in_place ? needed > static_cast<double>(held) : stated > held)
        fail(ErrorKind::cut_short, "cut short: the TIFF ends at byte {}, before the end of {} {}", file_bytes_, name,
             index);
    if (const double ratio = greatest_ratio(compression); ratio > 0 && needed > ratio * static_cast<double>(stated)) {
        fail(ErrorKind::corrupt, "corrupt TIFF: {} {} has {} bytes, too few for its part of a picture of {}", name,
             index, stated, to_string(shape));
    }
}

}  // namespace pelwave::detail
