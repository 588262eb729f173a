#include "io/tiff/tiff_deflate.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// TIFF 6, section 14. A component's running sum stays in a register.
void add_up_differences(WritableBytes row, std::size_t word_bytes, std::size_t components) {
    visit_word(word_bytes, [=](auto zero) {
        const std::size_t step = components * sizeof zero;
        for (std::size_t first = 0; first < step; first += sizeof zero) {
            auto sum = zero;
            for (std::size_t at = first; at < row.size(); at += step) {
                auto difference = zero;
                std::memcpy(&difference, row.data() + at, sizeof zero);
                sum += difference;
                std::memcpy(row.data() + at, &sum, sizeof zero);
            }
        }
    });
}

}  // namespace

TiffDeflateBlock::TiffDeflateBlock(const Source& source, const TiffGrid& grid, std::uint32_t index)
    : source_(source), grid_(grid), index_(index), unread_(grid.held_bytes(index)) {}

void TiffDeflateBlock::read(WritableBytes bytes) {
    while (!bytes.empty()) inflate_some(bytes);
}

void TiffDeflateBlock::finish() {
    // A lone strip can be padded to more rows than the picture has.
    drain(std::max<std::size_t>(grid_.block.height * grid_.block_row_bytes(), grid_.block_count() == 1 ? 64 << 20 : 0));
}

void TiffDeflateBlock::verify() {
    // YCbCr pads a block to whole cells of up to 4x4, and PixarLog stores any sample in 16 bits.
    drain((grid_.block.height + 3) * (grid_.block.width + 3) * grid_.block_components() * 2);
}

void TiffDeflateBlock::drain(std::size_t most_bytes) {
    std::array<std::uint8_t, 4096> scratch{};
    for (std::size_t surplus = 0; !is_finished_;) {
        WritableBytes output = scratch;
        inflate_some(output);
        surplus += scratch.size() - output.size();
        if (surplus > most_bytes) refuse("goes on far past its last row");
    }
}

void TiffDeflateBlock::inflate_some(WritableBytes& output) {
    if (is_finished_) refuse("ends before its last row");
    if (input_.empty() && unread_.size() > 0) {
        buffer_.resize(std::min<std::uint64_t>(unread_.size(), 128 << 10));
        source_.read(unread_.begin, buffer_);
        if (grid_.has_reversed_bits) TIFFReverseBits(buffer_.data(), std::ssize(buffer_));
        unread_.begin += buffer_.size();
        input_ = buffer_;
    }
    const std::size_t bytes_before = input_.size() + output.size();
    const Inflater::Status status = inflater_.inflate(input_, output);
    if (status == Inflater::Status::corrupt) refuse("is damaged: a code is invalid, or the checksum differs");
    is_finished_ = status == Inflater::Status::finished;
    if (!is_finished_ && input_.size() + output.size() == bytes_before) refuse("breaks off before its checksum");
}

void TiffDeflateBlock::refuse(const char* fault) const {
    fail(ErrorKind::corrupt, "corrupt TIFF: the deflate data of {} {} {}", grid_.block_name(), index_, fault);
}

bool is_known_predictor(const TiffGrid& grid) {
    const Format& format = grid.shape.format;
    return grid.predictor == PREDICTOR_NONE || (grid.predictor == PREDICTOR_HORIZONTAL && grid.fills_its_type()) ||
           (grid.predictor == PREDICTOR_FLOATINGPOINT && format.is_float());
}

void undo_predictor(const TiffGrid& grid, WritableBytes rows) {
    const std::size_t sample_bytes = grid.shape.format.bits() / 8;
    const bool is_split = grid.predictor == PREDICTOR_FLOATINGPOINT;
    if (!is_split) grid.to_host_order(rows);
    if (grid.predictor == PREDICTOR_NONE) return;
    std::vector<std::uint8_t> split;
    for (const std::size_t row_bytes = grid.block_row_bytes(); !rows.empty(); rows = rows.subspan(row_bytes)) {
        const WritableBytes row = rows.first(row_bytes);
        add_up_differences(row, is_split ? 1 : sample_bytes, grid.block_components());
        if (!is_split) continue;
        // Adobe's technical note 3: the highest bytes of all floats come first, then the next, and so on.
        split.assign(row.begin(), row.end());
        const std::size_t count = row_bytes / sample_bytes;
        for (std::size_t byte = 0; byte < sample_bytes; ++byte)
            copy_samples(count, 1, &split[byte * count], 1, &row[sample_bytes - 1 - byte], sample_bytes);
    }
}

}  // namespace pelwave::detail
