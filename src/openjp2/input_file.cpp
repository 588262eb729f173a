#include "openjp2/input_file.hpp"

#include <array>

namespace pelwave::openjp2 {

InputFile::InputFile(const Stream& stream) : stream_(&stream), length_(stream.length) {
    if (!stream.is_input || stream.read == nullptr) fail(ErrorKind::argument, "the stream is not for reading");
    constexpr std::uint64_t short_file = 256 << 10;
    if (length_ > short_file && stream.seek != nullptr && stream.seek(0, stream.user) != OPJ_FALSE) {
        std::vector<std::uint8_t> start(1024);
        read(0, start);
        held_ = std::move(start);
        return;
    }
    held_ = stream.read_rest();
    length_ = held_.size();
    if (held_.empty()) fail(ErrorKind::cut_short, "the stream is empty");
}

const PelwaveReader* InputFile::reader(std::uint32_t flags) {
    if (reader_ && flags == flags_) return reader_.get();
    PelwaveInput input{};
    input.size = sizeof input;
    input.length = length_;
    // GDAL makes a codec for each tile.
    input.flags = flags | PELWAVE_INPUT_SKIP_LATER_TILES;
    if (held_.size() < length_) {
        input.read = [](void* user, std::uint64_t offset, void* target, std::size_t count) {
            return static_cast<InputFile*>(user)->stream_->read_at(offset, {static_cast<std::uint8_t*>(target), count})
                       ? 0
                       : 1;
        };
        input.user = this;
        // A caller that hops from tile to tile asks for a small buffer.
        input.read_ahead = std::min<std::size_t>(stream_->buffer_bytes, 64 << 10);
    } else {
        input.bytes = held_.data();
    }
    PelwaveReader* opened = nullptr;
    check(pelwave_reader_open(&input, &opened));
    reader_.reset(opened);
    flags_ = flags;
    if (!info_) {
        const PelwaveInfo* made = nullptr;
        check(pelwave_info(opened, nullptr, &made));
        info_.reset(made);
    }
    return opened;
}

TileGrid InputFile::tiles() const {
    const auto rect = [](std::int64_t x, std::int64_t y, PelwaveSize size) {
        return Rect{x, y, x + size.width, y + size.height};
    };
    return {rect(info_->x0, info_->y0, {info_->width, info_->height}),
            rect(info_->tile_x0, info_->tile_y0, info_->tile)};
}

const PelwaveBox* InputFile::find_box(std::string_view type) const {
    const PelwaveBox* const* box = info_->boxes;
    while (*box != nullptr && (*box)->type != type) ++box;
    return *box;
}

std::uint64_t InputFile::content_of(const PelwaveBox& box) const {
    // A length of 1 says that one of 64 bits follows the type.
    return box.offset + (number_at(box.offset, 4) == 1 ? 16 : 8);
}

void InputFile::read(std::uint64_t offset, std::span<std::uint8_t> target) const {
    if (offset > length_ || target.size() > length_ - offset)
        fail(ErrorKind::cut_short, "the data ends at byte {}", length_);
    if (offset + target.size() <= held_.size()) {
        std::copy_n(held_.data() + offset, target.size(), target.data());
    } else if (!stream_->read_at(offset, target)) {
        fail(ErrorKind::file, "the stream cannot give {} bytes from byte {} on", target.size(), offset);
    }
}

std::uint32_t InputFile::number_at(std::uint64_t offset, std::size_t bytes) const {
    std::array<std::uint8_t, 4> digits{};
    read(offset, std::span(digits).last(bytes));
    return std::uint32_t{digits[0]} << 24 | digits[1] << 16 | digits[2] << 8 | digits[3];
}

}  // namespace pelwave::openjp2
