#include "io/tiff/tiff_decoder.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "io/jpeg_segments.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Whether libtiff's warning is only about an unusual way to store sound data. Any other means made-up samples.
bool is_harmless(const std::string& warning) {
    constexpr std::array words{"ld-style",   "progressive",   "exceeds expected dimensions", "OJPEG",
                               "ubsampling", "JFIF revision", "Invalid SOS parameters"};
    return std::ranges::any_of(words, [&](const char* word) { return warning.find(word) != warning.npos; });
}

bool is_jpeg_padding(std::string_view warning) {
    constexpr std::string_view start = "Corrupt JPEG data: ";
    if (!warning.starts_with(start) || warning.find("extraneous bytes") == warning.npos) return false;
    int count = INT32_MAX;
    std::from_chars(warning.data() + start.size(), warning.data() + warning.size(), count);
    return count <= most_jpeg_padding;
}

}  // namespace

TiffDecoder::TiffDecoder(const Source& source, TiffFile& file, const TiffGrid& grid, Damage& damage,
                         std::vector<std::string>& warnings)
    : source_(source),
      file_(file),
      grid_(grid),
      damage_(damage),
      warnings_(warnings),
      is_deflate_(grid.compression == COMPRESSION_DEFLATE || grid.compression == COMPRESSION_ADOBE_DEFLATE),
      inflates_itself_(is_deflate_ && is_known_predictor(grid)) {}

template <typename Decode>
bool TiffDecoder::decode_into(WritableBytes target, Decode&& decode) {
    // What a decoder gives before it fails is kept.
    if (damage_.is_tolerated()) std::ranges::fill(target, 0);
    return damage_.attempt(decode);
}

void TiffDecoder::read_block(std::uint32_t index, WritableBytes rows) {
    decode_into(rows, [&] {
        if (inflates_itself_) {
            TiffDeflateBlock block(source_, grid_, index);
            block.read(rows);
            return block.finish();
        }
        const auto decode = grid_.is_tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
        check(file_, decode(file_.get(), index, rows.data(), std::ssize(rows)) == std::ssize(rows));
        verify(index);
    });
    if (inflates_itself_) undo_predictor(grid_, rows);
}

void TiffDecoder::read_scanline(std::size_t y, std::size_t plane, WritableBytes row) {
    while (plane >= planes_.size()) planes_.emplace_back();
    Plane& state = planes_[plane];
    const std::uint32_t index = grid_.block_index(0, y, plane);
    const bool is_first = y % grid_.block.height == 0;
    const bool is_last = (y + 1) % grid_.block.height == 0 || y + 1 == grid_.shape.extent.height;
    if (state.is_broken && !is_first) return void(std::ranges::fill(row, 0));
    state.is_broken = !decode_into(row, [&] {
        if (inflates_itself_) {
            if (is_first) state.deflate.emplace(source_, grid_, index);
            state.deflate->read(row);
            if (is_last) state.deflate->finish();
            return;
        }
        if (!state.file) {
            ask_for_plain_samples(state.file.emplace(source_, TIFFCurrentDirOffset(file_.get())));
            state.file->take_warnings();
        }
        check(*state.file, TIFFReadScanline(state.file->get(), row.data(), y, static_cast<std::uint16_t>(plane)) == 1);
        if (is_last) verify(index);
    });
    if (inflates_itself_) undo_predictor(grid_, row);
}

void TiffDecoder::read_rgba_band(std::size_t y, WritableBytes pixels) {
    std::array<char, 1024> reason{};
    TIFFRGBAImage image{};
    if (TIFFRGBAImageBegin(&image, file_.get(), 1, reason.data()) == 0)
        fail(ErrorKind::unsupported, "this kind of YCbCr in a TIFF is not supported ({})", reason.data());
    const std::unique_ptr<TIFFRGBAImage, decltype(&TIFFRGBAImageEnd)> owner(&image, TIFFRGBAImageEnd);
    image.req_orientation = image.orientation;
    image.row_offset = static_cast<int>(y);
    const Extent& extent = grid_.shape.extent;
    decode_into(pixels, [&] {
        check(file_, TIFFRGBAImageGet(&image, reinterpret_cast<std::uint32_t*>(pixels.data()), extent.width,
                                      std::min(grid_.block.height, extent.height - y)) == 1);
        for (std::size_t plane = 0; plane < grid_.planes; ++plane) {
            for (std::size_t column = 0; column < grid_.blocks_across(); ++column)
                verify(grid_.block_index(column, y, plane));
        }
    });
}

void TiffDecoder::verify(std::uint32_t index) const {
    if (is_deflate_ || grid_.compression == COMPRESSION_PIXARLOG) TiffDeflateBlock(source_, grid_, index).verify();
}

void TiffDecoder::check(TiffFile& file, bool succeeded) {
    file.check_strictly(succeeded);
    for (const std::string& warning : file.take_warnings()) {
        if (is_harmless(warning)) continue;
        if (!is_jpeg_padding(warning)) fail(ErrorKind::corrupt, "corrupt TIFF: {}", warning);
        if (!std::exchange(has_named_padding_, true)) warnings_.emplace_back(jpeg_padding_warning);
    }
}

}  // namespace pelwave::detail
