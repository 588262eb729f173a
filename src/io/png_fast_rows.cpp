#include "io/png_fast_rows.hpp"
#include "io/png_chunks.hpp"

#include <algorithm>
#include <array>

#include "support/arithmetic.hpp"

namespace pelwave::detail {

namespace {

constexpr std::size_t inflate_step_bytes = 256 << 10;

std::uint32_t big_endian_number(ByteSpan bytes) {
    std::uint32_t number = 0;
    for (const std::uint8_t byte : bytes) number = number << 8 | byte;
    return number;
}

}  // namespace

PngFastRows::PngFastRows(const Source& source, std::vector<ByteRange> chunks, const Shape& shape)
    : source_(source),
      ranges_(std::move(chunks)),
      format_(shape.format),
      rows_to_inflate_(shape.extent.height),
      own_(shape.row_bytes()),
      above_(shape.row_bytes()) {}

bool PngFastRows::read(WritableBytes row) {
    if (filtered_.empty() && !inflate_rows()) return false;
    std::swap(own_, above_);
    if (!unfilter_png_row(filtered_.data(), above_, format_.pixel_bytes(), own_)) return false;
    filtered_ = filtered_.subspan(row.size() + 1);
    std::ranges::copy(own_.bytes(), row.begin());
    swap_bytes(row, size_of(format_.type()));
    return true;
}

bool PngFastRows::inflate_rows() {
    const std::size_t row_bytes = own_.size() + 1;
    const std::size_t rows = std::min(divide_up(inflate_step_bytes, row_bytes), rows_to_inflate_);
    filtered_buffer_.resize(rows * row_bytes + png_row_margin);
    WritableBytes output(filtered_buffer_.data(), rows * row_bytes);
    filtered_ = output;
    while (!output.empty()) {
        if (!inflate_some(output)) return false;
    }
    rows_to_inflate_ -= rows;
    return rows_to_inflate_ > 0 || ends_properly();
}

bool PngFastRows::ends_properly() {
    std::array<std::uint8_t, 1> surplus{};
    for (WritableBytes output = surplus; !is_finished_;) {
        if (!inflate_some(output) || output.empty()) return false;
    }
    constexpr std::array<std::uint8_t, 12> end_chunk{0, 0, 0, 0, 'I', 'E', 'N', 'D', 0xAE, 0x42, 0x60, 0x82};
    std::array<std::uint8_t, 12> next{};
    return input_.empty() && left_in_chunk_ == 0 && take(next) && next == end_chunk;
}

bool PngFastRows::inflate_some(WritableBytes& output) {
    if (is_finished_) return false;
    const std::size_t bytes_before = input_.size() + output.size();
    const Inflater::Status status = inflater_.inflate(input_, output);
    if (status == Inflater::Status::corrupt) return false;
    is_finished_ = status == Inflater::Status::finished;
    return is_finished_ || input_.size() + output.size() < bytes_before || (input_.empty() && load_input());
}

bool PngFastRows::load_input() {
    if (left_in_chunk_ == 0) {
        std::array<std::uint8_t, 8> header{};
        const ByteSpan type = ByteSpan(header).last(4);
        if (!take(header) || !std::ranges::equal(type, as_byte_span("IDAT"))) return false;
        left_in_chunk_ = big_endian_number(ByteSpan(header).first(4));
        if (left_in_chunk_ > INT32_MAX) return false;
        crc_ = crc32_after(0, type);
    }
    const std::size_t count = std::min(left_in_chunk_, inflate_step_bytes);
    left_in_chunk_ -= count;
    const std::size_t crc_bytes = left_in_chunk_ == 0 ? 4 : 0;
    input_buffer_.resize(count + crc_bytes);
    if (!take(input_buffer_)) return false;
    input_ = ByteSpan(input_buffer_).first(count);
    crc_ = crc32_after(crc_, input_);
    if (crc_bytes > 0 && crc_ != big_endian_number(ByteSpan(input_buffer_).last(crc_bytes))) return false;
    if (has_begun_ || input_.empty()) return true;
    has_begun_ = true;
    // ISA-L does not check distances against a window of less than 32 KiB, nor a header that is split.
    return input_.size() >= 2 && input_[0] == 0x78;
}

bool PngFastRows::take(WritableBytes target) {
    return read_from_ranges(source_, ranges_, next_range_, target);
}

}  // namespace pelwave::detail
