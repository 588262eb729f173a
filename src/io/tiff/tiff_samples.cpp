#include "io/tiff/tiff_samples.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "io/bit_packing.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr std::size_t rgba_bytes = 4;

/// Whether libtiff's warning is only about an unusual way to store sound data.
bool is_harmless(const std::string& warning) {
    constexpr std::array words{"ld-style", "progressive", "exceeds expected dimensions", "OJPEG", "ubsampling"};
    return std::ranges::any_of(words, [&](const char* word) { return warning.find(word) != warning.npos; });
}

bool fills_its_type(const Format& format) {
    return format.bits() == static_cast<int>(8 * size_of(format.type()));
}

bool has_reversed_bits(const TiffFile& file) {
    return file.field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB;
}

}  // namespace

TiffSamples::TiffSamples(const Source& source, TiffFile& file, const TiffGrid& grid)
    : source_(source), file_(file), grid_(grid), method_(grid.needs_rgba_reader ? Method::rgba : Method::bands) {
    if (method_ == Method::rgba) {
        std::array<char, 1024> reason{};
        if (grid.shape.format != Format(SampleType::u8, 3) || TIFFRGBAImageOK(file.get(), reason.data()) == 0)
            fail(ErrorKind::unsupported, "TIFF in YCbCr is supported only with three unsigned components of 8 bits");
        // libtiff 4.5 rounds such rows down, and so loses the end of each strip.
        if (!grid.is_tiled && 4 * TIFFScanlineSize64(file.get()) != TIFFVStripSize64(file.get(), 4))
            fail(ErrorKind::unsupported, "TIFF in YCbCr with chroma at 4x4 is not supported at this width");
    } else if (!grid.is_tiled) {
        // JBIG is decoded only by whole strips.
        if (band_bytes() > 0x1p24 && grid.compression != COMPRESSION_JBIG) method_ = Method::scanlines;
        if (grid.compression == COMPRESSION_NONE) method_ = Method::in_place;
    }
    const bool holds_bands = method_ == Method::bands || method_ == Method::rgba;
    check_band(grid.shape, holds_bands ? band_bytes() : static_cast<double>(interleaved_row_bytes(grid.shape)));
    const std::uint64_t decoded_row_bytes =
        grid.is_tiled ? TIFFTileRowSize64(file.get()) : TIFFScanlineSize64(file.get());
    if (method_ != Method::rgba && decoded_row_bytes != grid.block_row_bytes())
        fail(ErrorKind::corrupt, "corrupt TIFF: its rows are not as long as its size and samples make them");
}

double TiffSamples::band_bytes() const {
    const std::size_t row_bytes =
        method_ == Method::rgba ? grid_.block.width * rgba_bytes : grid_.block_row_bytes() * grid_.planes;
    return static_cast<double>(row_bytes) * static_cast<double>(grid_.blocks_across()) *
           static_cast<double>(grid_.block.height);
}

void TiffSamples::read_row(std::size_t y, WritableBytes row) {
    const std::size_t width = grid_.shape.extent.width;
    if ((method_ == Method::bands || method_ == Method::rgba) && y % grid_.block.height == 0) {
        if (!band_) band_ = std::make_unique_for_overwrite<std::uint8_t[]>(static_cast<std::size_t>(band_bytes()));
        method_ == Method::rgba ? load_rgba_band(y) : load_band(y);
    }
    if (method_ == Method::rgba) {
        const std::uint8_t* pixels = &band_[y % grid_.block.height * width * rgba_bytes];
        for (int c = 0; c < 3; ++c) copy_samples(width, 1, pixels + c, rgba_bytes, &row[c], 3);
        return;
    }
    const std::size_t sample_bytes = size_of(grid_.shape.format.type());
    for (std::size_t plane = 0; plane < grid_.planes; ++plane) {
        for (std::size_t column = 0, x = 0; x < width; ++column, x += grid_.block.width) {
            place(stored_row(column, y, plane), std::min(grid_.block.width, width - x) * grid_.block_components(),
                  &row[(x * grid_.shape.components() + plane) * sample_bytes]);
        }
    }
}

void TiffSamples::read_run(std::size_t y, WritableBytes rows) {
    // Small enough to stay in the cache until it is unpacked.
    constexpr std::size_t most_packed_bytes = 256 << 10;
    const std::size_t row_bytes = interleaved_row_bytes(grid_.shape);
    const std::size_t stored_bytes = grid_.block_row_bytes();
    const bool is_packed = !fills_its_type(grid_.shape.format);
    const std::size_t most_rows = is_packed ? divide_up(most_packed_bytes, stored_bytes) : SIZE_MAX;
    while (!rows.empty()) {
        const std::size_t count = contiguous_rows(y, 0, std::min(rows.size() / row_bytes, most_rows));
        if (is_packed) stored_.resize(count * stored_bytes);
        read_stored(y, 0, is_packed ? stored_ : rows.first(count * row_bytes));
        for (std::size_t i = 0; is_packed && i < count; ++i)
            place(&stored_[i * stored_bytes], grid_.shape.extent.width * grid_.shape.components(),
                  &rows[i * row_bytes]);
        y += count;
        rows = rows.subspan(count * row_bytes);
    }
}

std::optional<StoredFrame> TiffSamples::stored_frame() const {
    const Format& format = grid_.shape.format;
    if (method_ != Method::in_place || format.is_float() || (format.bits() != 8 && format.bits() != 16) ||
        grid_.block_components() > 4 || has_reversed_bits(file_)) {
        return std::nullopt;
    }
    const std::size_t height = grid_.shape.extent.height;
    const std::uint64_t start = row_offset(0, 0);
    for (std::size_t plane = 0; plane < grid_.planes; ++plane) {
        if (row_offset(0, plane) != start + plane * height * grid_.block_row_bytes() ||
            contiguous_rows(0, plane, height) < height) {
            return std::nullopt;
        }
    }
    FrameLayout layout = layout_of(grid_.shape);
    layout.interleaved = grid_.planes == 1;
    layout.big_endian = format.bits() == 16 && TIFFIsBigEndian(file_.get()) != 0;
    return StoredFrame{layout, start};
}

void TiffSamples::load_band(std::size_t y) {
    const std::size_t rows =
        grid_.is_tiled ? grid_.block.height : std::min(grid_.block.height, grid_.shape.extent.height - y);
    const auto bytes = static_cast<tmsize_t>(rows * grid_.block_row_bytes());
    const auto decode = grid_.is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
    std::uint8_t* target = band_.get();
    for (std::size_t plane = 0; plane < grid_.planes; ++plane) {
        for (std::size_t column = 0; column < grid_.blocks_across(); ++column) {
            check(file_, decode(file_.get(), grid_.block_index(column, y, plane), target, bytes) == bytes);
            target += grid_.block.height * grid_.block_row_bytes();
        }
    }
}

void TiffSamples::load_rgba_band(std::size_t y) {
    std::array<char, 1024> reason{};
    TIFFRGBAImage image{};
    if (TIFFRGBAImageBegin(&image, file_.get(), 1, reason.data()) == 0)
        fail(ErrorKind::unsupported, "this kind of YCbCr in a TIFF is not supported ({})", reason.data());
    image.req_orientation = image.orientation;
    image.row_offset = static_cast<int>(y);
    const Extent& extent = grid_.shape.extent;
    const int done = TIFFRGBAImageGet(&image, reinterpret_cast<std::uint32_t*>(band_.get()), extent.width,
                                      std::min(grid_.block.height, extent.height - y));
    TIFFRGBAImageEnd(&image);
    check(file_, done == 1);
}

const std::uint8_t* TiffSamples::stored_row(std::size_t column, std::size_t y, std::size_t plane) {
    const std::size_t row_bytes = grid_.block_row_bytes();
    const std::size_t row_in_block = y % grid_.block.height;
    if (method_ == Method::bands)
        return &band_[((plane * grid_.blocks_across() + column) * grid_.block.height + row_in_block) * row_bytes];
    stored_.resize(row_bytes);
    if (method_ == Method::scanlines) {
        if (plane == plane_files_.size()) {
            TiffFile& opened = plane_files_.emplace_back(source_, TIFFCurrentDirOffset(file_.get()));
            ask_for_plain_samples(opened);
            opened.take_warnings();
        }
        TiffFile& file = plane_files_[plane];
        check(file, TIFFReadScanline(file.get(), stored_.data(), y, static_cast<std::uint16_t>(plane)) == 1);
        return stored_.data();
    }
    read_stored(y, plane, stored_);
    return stored_.data();
}

std::uint64_t TiffSamples::row_offset(std::size_t y, std::size_t plane) const {
    return TIFFGetStrileOffset(file_.get(), grid_.block_index(0, y, plane)) +
           y % grid_.block.height * grid_.block_row_bytes();
}

std::size_t TiffSamples::contiguous_rows(std::size_t y, std::size_t plane, std::size_t most) const {
    const std::uint64_t start = row_offset(y, plane);
    std::size_t count = grid_.block.height - y % grid_.block.height;
    while (count < most && row_offset(y + count, plane) == start + count * grid_.block_row_bytes())
        count += grid_.block.height;
    return std::min(count, most);
}

void TiffSamples::read_stored(std::size_t y, std::size_t plane, WritableBytes rows) const {
    source_.read(row_offset(y, plane), rows);
    if (has_reversed_bits(file_)) TIFFReverseBits(rows.data(), static_cast<tmsize_t>(rows.size()));
    if (const int bits = grid_.shape.format.bits(); bits % 8 == 0 && TIFFIsByteSwapped(file_.get()) != 0)
        swap_bytes(rows, bits / 8);
}

void TiffSamples::place(const std::uint8_t* stored, std::size_t count, std::uint8_t* target) {
    const Format& format = grid_.shape.format;
    const std::size_t sample_bytes = size_of(format.type());
    if (!fills_its_type(format)) {
        // Of the depths between the types, only that of three whole bytes has a byte order.
        if (format.bits() == 24) {
            reordered_.assign(stored, stored + 3 * count);
            swap_bytes(reordered_, 3);
            stored = reordered_.data();
        }
        if (grid_.planes == 1)
            return unpack_bits(stored, format.bits(), format.is_signed(), {target, count * sample_bytes});
        unpacked_.resize(count * sample_bytes);
        unpack_bits(stored, format.bits(), format.is_signed(), unpacked_);
        stored = unpacked_.data();
    }
    copy_samples(count, sample_bytes, stored, 1, target, grid_.planes);
}

void TiffSamples::check(TiffFile& file, bool succeeded) {
    file.check_strictly(succeeded);
    for (const std::string& warning : file.take_warnings()) {
        if (complaint_.empty() && !is_harmless(warning)) complaint_ = warning;
    }
}

}  // namespace pelwave::detail
