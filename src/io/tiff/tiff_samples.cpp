#include "io/tiff/tiff_samples.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr std::size_t rgba_bytes = 4;

/// Whether libtiff's warning is only about an unusual way to store sound data.
bool is_harmless(const std::string& warning) {
    constexpr std::array words{"ld-style", "progressive", "exceeds expected dimensions", "OJPEG", "ubsampling"};
    return std::ranges::any_of(words, [&](const char* word) { return warning.find(word) != warning.npos; });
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
    source_.read(TIFFGetStrileOffset(file_.get(), grid_.block_index(0, y, plane)) + row_in_block * row_bytes, stored_);
    if (file_.field<std::uint16_t>(TIFFTAG_FILLORDER) == FILLORDER_LSB2MSB)
        TIFFReverseBits(stored_.data(), static_cast<tmsize_t>(row_bytes));
    if (const int bits = grid_.shape.format.bits(); bits % 8 == 0 && TIFFIsByteSwapped(file_.get()) != 0)
        swap_bytes(stored_, bits / 8);
    return stored_.data();
}

void TiffSamples::place(const std::uint8_t* stored, std::size_t count, std::uint8_t* target) {
    const Format& format = grid_.shape.format;
    const std::size_t sample_bytes = size_of(format.type());
    if (format.bits() != static_cast<int>(8 * sample_bytes)) {
        // Of the depths between the types, only that of three whole bytes has a byte order.
        if (format.bits() == 24) {
            if (stored != stored_.data()) stored_.assign(stored, stored + 3 * count);
            swap_bytes(stored_, 3);
            stored = stored_.data();
        }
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
