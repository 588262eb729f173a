#include "io/tiff/tiff_samples.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "io/bit_packing.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr std::size_t rgba_bytes = 4;

}  // namespace

TiffSamples::TiffSamples(const Source& source, TiffFile& file, const TiffGrid& grid, Damage& damage,
                         std::vector<std::string>& warnings)
    : source_(source),
      file_(file),
      grid_(grid),
      method_(grid.needs_rgba_reader ? Method::rgba : Method::bands),
      decoder_(source, file, grid, damage, warnings) {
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

double TiffSamples::fill_absent_with(const std::string& no_data) {
    const Format& format = grid_.shape.format;
    double value = 0;
    std::from_chars(no_data.data(), no_data.data() + no_data.size(), value);
    if (!format.is_float()) {
        value = std::isnan(value) ? 0
                                  : std::clamp(std::round(value), static_cast<double>(format.minimum()),
                                               static_cast<double>(format.maximum()));
    }
    visit_sample_type(format.type(), [&](auto zero) {
        const auto sample = static_cast<decltype(zero)>(value);
        std::memcpy(absent_sample_.data(), &sample, sizeof sample);
    });
    return value;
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
        method_ == Method::rgba ? decoder_.read_rgba_band(y, {band_.get(), static_cast<std::size_t>(band_bytes())})
                                : load_band(y);
    }
    if (method_ == Method::rgba) {
        const std::uint8_t* pixels = &band_[y % grid_.block.height * width * rgba_bytes];
        for (int c = 0; c < 3; ++c) copy_samples(width, 1, pixels + c, rgba_bytes, &row[c], 3);
        return;
    }
    const std::size_t sample_bytes = size_of(grid_.shape.format.type());
    for (std::size_t plane = 0; plane < grid_.planes; ++plane) {
        for (std::size_t column = 0, x = 0; x < width; ++column, x += grid_.block.width) {
            const std::size_t count = std::min(grid_.block.width, width - x) * grid_.block_components();
            std::uint8_t* const target = &row[(x * grid_.shape.components() + plane) * sample_bytes];
            if (!grid_.is_whole && grid_.lacks(grid_.block_index(column, y, plane))) {
                copy_samples(count, sample_bytes, absent_sample_.data(), 0, target, grid_.planes);
            } else {
                place(stored_row(column, y, plane), count, target);
            }
        }
    }
}

void TiffSamples::read_run(std::size_t y, WritableBytes rows) {
    // Small enough to stay in the cache until it is unpacked.
    constexpr std::size_t most_packed_bytes = 256 << 10;
    const std::size_t row_bytes = interleaved_row_bytes(grid_.shape);
    const std::size_t stored_bytes = grid_.block_row_bytes();
    const bool is_packed = !grid_.fills_its_type();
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
        grid_.block_components() > 4 || grid_.has_reversed_bits || !grid_.is_whole) {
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
    std::uint8_t* target = band_.get();
    for (std::size_t plane = 0; plane < grid_.planes; ++plane) {
        for (std::size_t column = 0; column < grid_.blocks_across(); ++column) {
            if (const std::uint32_t index = grid_.block_index(column, y, plane); !grid_.lacks(index))
                decoder_.read_block(index, {target, rows * grid_.block_row_bytes()});
            target += grid_.block.height * grid_.block_row_bytes();
        }
    }
}

const std::uint8_t* TiffSamples::stored_row(std::size_t column, std::size_t y, std::size_t plane) {
    const std::size_t row_bytes = grid_.block_row_bytes();
    const std::size_t row_in_block = y % grid_.block.height;
    if (method_ == Method::bands)
        return &band_[((plane * grid_.blocks_across() + column) * grid_.block.height + row_in_block) * row_bytes];
    stored_.resize(row_bytes);
    method_ == Method::scanlines ? decoder_.read_scanline(y, plane, stored_) : read_stored(y, plane, stored_);
    return stored_.data();
}

std::uint64_t TiffSamples::row_offset(std::size_t y, std::size_t plane) const {
    return grid_.block_offset(grid_.block_index(0, y, plane)) + y % grid_.block.height * grid_.block_row_bytes();
}

std::size_t TiffSamples::contiguous_rows(std::size_t y, std::size_t plane, std::size_t most) const {
    const std::uint64_t start = row_offset(y, plane);
    std::size_t count = grid_.block.height - y % grid_.block.height;
    while (count < most && row_offset(y + count, plane) == start + count * grid_.block_row_bytes())
        count += grid_.block.height;
    return std::min(count, most);
}

void TiffSamples::read_stored(std::size_t y, std::size_t plane, WritableBytes rows) const {
    read_or_zeros(source_, row_offset(y, plane), rows);
    if (grid_.has_reversed_bits) TIFFReverseBits(rows.data(), std::ssize(rows));
    grid_.to_host_order(rows);
}

void TiffSamples::place(const std::uint8_t* stored, std::size_t count, std::uint8_t* target) {
    const Format& format = grid_.shape.format;
    const std::size_t sample_bytes = size_of(format.type());
    if (!grid_.fills_its_type()) {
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

}  // namespace pelwave::detail
