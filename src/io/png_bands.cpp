#include "io/png_bands.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>

#include <pelwave/parallel.hpp>

#include "io/bit_packing.hpp"
#include "io/deflate.hpp"
#include "io/formats.hpp"
#include "io/png_filters.hpp"
#include "support/arithmetic.hpp"

namespace pelwave::detail {

namespace {

constexpr std::size_t usual_band_bytes = 256 << 10;
constexpr std::size_t largest_batch_bytes = 64 << 20;
/// So that few cores idle at the end of a batch.
constexpr std::size_t bands_per_thread = 4;

std::array<std::uint8_t, 4> big_endian_word(std::uint32_t word) {
    const auto byte = [word](int shift) { return static_cast<std::uint8_t>(word >> shift); };
    return {byte(24), byte(16), byte(8), byte(0)};
}

/// Hands out the bytes in parts of at most `size`.
template <typename Visitor>
void in_parts(ByteSpan bytes, std::size_t size, Visitor&& visitor) {
    for (std::size_t start = 0; start < bytes.size(); start += size)
        visitor(bytes.subspan(start, std::min(size, bytes.size() - start)));
}

}  // namespace

PngBandWriter::PngBandWriter(const Shape& shape, BufferedOutput& output)
    : output_(output),
      format_(shape.format),
      depth_(png_depth(shape)),
      pixel_bytes_(divide_up(shape.components() * depth_, 8)),
      stored_row_bytes_(divide_up(shape.extent.width * shape.components() * depth_, 8)),
      row_bytes_(interleaved_row_bytes(shape)),
      band_bytes_(divide_up(usual_band_bytes, stored_row_bytes_ + 1) * row_bytes_),
      batch_bytes_(std::clamp<std::size_t>(largest_batch_bytes / band_bytes_, 1, bands_per_thread * host_threads()) *
                   band_bytes_),
      bytes_left_(shape.extent.height * row_bytes_) {}

void PngBandWriter::write(ByteSpan rows) {
    while (!rows.empty()) {
        const std::size_t wanted = std::min(batch_bytes_, bytes_left_);
        const ByteSpan taken = rows.first(std::min(rows.size(), wanted - waiting_.size()));
        rows = rows.subspan(taken.size());
        if (taken.size() == wanted) {
            write_batch(taken);
            continue;
        }
        waiting_.reserve(wanted);
        waiting_.insert(waiting_.end(), taken.begin(), taken.end());
        if (waiting_.size() < wanted) return;
        write_batch(waiting_);
        waiting_.clear();
    }
}

void PngBandWriter::write_batch(ByteSpan rows) {
    std::vector<Band> bands(divide_up(rows.size(), band_bytes_));
    parallel_for(bands.size(), [&](std::size_t index) {
        const std::size_t start = index * band_bytes_;
        bands[index] = compress(rows.subspan(start, std::min(band_bytes_, rows.size() - start)),
                                index == 0 ? ByteSpan(last_row_) : rows.first(start).last(row_bytes_));
    });
    last_row_.assign(rows.end() - static_cast<std::ptrdiff_t>(row_bytes_), rows.end());
    bytes_left_ -= rows.size();
    for (const Band& band : bands)
        adler_ = adler32_combine(adler_, band.adler, static_cast<z_off_t>(band.filtered_bytes));
    if (bytes_left_ == 0) {
        // An empty final block with fixed codes, then zlib's trailer.
        std::vector<std::uint8_t>& last = bands.back().deflated;
        const auto adler = big_endian_word(adler_);
        last.insert(last.end(), {0x03, 0x00, adler[0], adler[1], adler[2], adler[3]});
    }
    constexpr std::size_t largest_chunk = 1 << 20;
    for (const Band& band : bands)
        in_parts(band.deflated, largest_chunk, [&](ByteSpan part) { write_chunk("IDAT", part); });
    if (bytes_left_ == 0) write_chunk("IEND", {});
}

PngBandWriter::Band PngBandWriter::compress(ByteSpan rows, ByteSpan above) const {
    Band band{.deflated = {}, .filtered_bytes = rows.size() / row_bytes_ * (stored_row_bytes_ + 1)};
    PngRow upper(stored_row_bytes_);
    PngRow own(stored_row_bytes_);
    std::vector<std::uint8_t> narrow;
    if (above.empty()) {
        // zlib's header: deflate with a window of 32 KiB, at a fast level.
        band.deflated = {0x78, 0x5E};
    } else {
        store(above, upper.bytes(), narrow);
    }
    const auto filtered = std::make_unique_for_overwrite<std::uint8_t[]>(band.filtered_bytes);
    std::uint8_t* target = filtered.get();
    in_parts(rows, row_bytes_, [&](ByteSpan row) {
        store(row, own.bytes(), narrow);
        // Differences between bytes of several pixels mean little.
        const PngFilter filter = depth_ < 8 ? PngFilter::none : choose_png_filter(own, upper, pixel_bytes_);
        filter_png_row(filter, own, upper, pixel_bytes_, target);
        target += stored_row_bytes_ + 1;
        std::swap(own, upper);
    });
    in_parts({filtered.get(), band.filtered_bytes}, largest_deflate_input, [&](ByteSpan part) {
        band.adler = adler32_after(band.adler, part);
        append_deflated(part, band.deflated);
    });
    return band;
}

void PngBandWriter::store(ByteSpan row, WritableBytes stored, std::vector<std::uint8_t>& narrow) const {
    row = narrowed(row, format_, narrow);
    if (depth_ < 8) return pack_bits(row, depth_, stored.data());
    std::ranges::copy(row, stored.begin());
    swap_bytes(stored, depth_ / 8);
}

void PngBandWriter::write_chunk(std::string_view type, ByteSpan content) {
    output_.write(big_endian_word(content.size()));
    output_.write(as_byte_span(type));
    output_.write(content);
    output_.write(big_endian_word(crc32_after(crc32_after(0, as_byte_span(type)), content)));
}

}  // namespace pelwave::detail
