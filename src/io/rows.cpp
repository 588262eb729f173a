#include "io/rows.hpp"

#include <algorithm>
#include <cstring>

#include "codestream/parameters.hpp"
#include "image/shape.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

void check_rows(const Shape& rows, const Shape& picture, std::size_t first_row) {
    check_flat(rows, "rows of a picture file");
    if (rows.extent.width != picture.extent.width || rows.components() != picture.components() ||
        rows.format.type() != picture.format.type() || rows.format.is_blue_first() ||
        rows.extent.height > picture.extent.height - first_row) {
        fail(ErrorKind::argument, "a view of {} cannot be the rows from {} on of {}", to_string(rows), first_row,
             to_string(picture));
    }
}

template <typename Visitor>
void visit_word(std::size_t bytes, Visitor&& visitor) {
    bytes == 1 ? visitor(std::uint8_t{}) : bytes == 2 ? visitor(std::uint16_t{}) : visitor(std::uint32_t{});
}

}  // namespace

void PictureReader::read_rows(const WritableView& rows) {
    const Shape& shape = rows.shape();
    check_rows(shape, shape_, next_row_);
    const std::size_t sample_bytes = size_of(shape.format.type());
    std::vector<std::uint8_t> interleaved(shape.planes > 1 ? interleaved_row_bytes(shape) : 0);
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        if (shape.planes == 1) {
            read_row(next_row_++, {reinterpret_cast<std::uint8_t*>(rows.row(y)), shape.row_bytes()});
            continue;
        }
        read_row(next_row_++, interleaved);
        for (int c = 0; c < shape.planes; ++c)
            copy_samples(shape.extent.width, sample_bytes, &interleaved[c * sample_bytes], shape.planes, rows.row(y, c),
                         1);
    }
}

void PictureWriter::write_rows(const HostView& rows) {
    const Shape& shape = rows.shape();
    check_rows(shape, shape_, next_row_);
    const std::size_t sample_bytes = size_of(shape.format.type());
    std::vector<std::uint8_t> interleaved(shape.planes > 1 ? interleaved_row_bytes(shape) : 0);
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        if (shape.planes == 1) {
            write_row(next_row_++, {reinterpret_cast<const std::uint8_t*>(rows.row(y)), shape.row_bytes()});
            continue;
        }
        for (int c = 0; c < shape.planes; ++c)
            copy_samples(shape.extent.width, sample_bytes, rows.row(y, c), 1, &interleaved[c * sample_bytes],
                         shape.planes);
        write_row(next_row_++, interleaved);
    }
}

void PictureWriter::finish() {
    if (next_row_ < shape_.extent.height) {
        fail(ErrorKind::argument, "only {} of the picture's {} rows were written", next_row_, shape_.extent.height);
    }
    write_end();
}

Shape detail::picture_shape(const Extent& extent, const Format& sample, std::size_t components) {
    if (components > max_components) {
        fail(ErrorKind::limit, "a picture of {} components is past the limit of {}", components, max_components);
    }
    const int count = static_cast<int>(components);
    const Shape shape =
        count > 4 ? Shape{extent, sample, count} : Shape{extent, Format(sample.type(), count, sample.bits())};
    check_shape(shape);
    return shape;
}

void detail::check_band(const Shape& shape, double bytes) {
    if (bytes <= 0x1p30) return;
    fail(ErrorKind::limit, "the file stores its picture of {} in runs of rows of {:.0f} bytes, past the limit of 1 GiB",
         to_string(shape), bytes);
}

Metadata detail::usual_meaning(int components) {
    return {.colour_space = components < 3 ? ColourSpace::grey : ColourSpace::rgb,
            .alpha = components % 2 == 0 ? Alpha::straight : Alpha::none};
}

void detail::copy_samples(std::size_t count, std::size_t sample_bytes, const void* from, std::size_t from_step,
                          void* to, std::size_t to_step) {
    if (from_step == 1 && to_step == 1) {
        std::memcpy(to, from, count * sample_bytes);
        return;
    }
    visit_word(sample_bytes, [=](auto word) {
        for (std::size_t i = 0; i < count; ++i) {
            std::memcpy(static_cast<char*>(to) + i * to_step * sizeof word,
                        static_cast<const char*>(from) + i * from_step * sizeof word, sizeof word);
        }
    });
}

ByteSpan detail::narrowed(ByteSpan row, const Format& format, std::vector<std::uint8_t>& room) {
    const std::size_t needed_bytes = Format::integer(format.bits()).pixel_bytes();
    const std::size_t step = size_of(format.type()) / needed_bytes;
    if (step == 1) return row;
    room.resize(row.size() / step);
    copy_samples(room.size() / needed_bytes, needed_bytes, row.data(), step, room.data(), 1);
    return room;
}

void detail::swap_bytes(WritableBytes samples, std::size_t sample_bytes) {
    const auto swap_each = [first = samples.data(), end = samples.data() + samples.size()](auto size) {
        for (std::uint8_t* sample = first; sample < end; sample += size) {
            std::swap(sample[0], sample[size - 1]);
            if (size == 4) std::swap(sample[1], sample[2]);
        }
    };
    // With a constant size, the usual case runs in vectors.
    if (sample_bytes == 2) swap_each(std::integral_constant<std::size_t, 2>());
    if (sample_bytes > 2) swap_each(sample_bytes);
}

void detail::unpack_bits(const std::uint8_t* stream, int bits, bool is_signed, WritableBytes samples) {
    const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
    const std::uint64_t sign = is_signed ? mask / 2 + 1 : 0;
    visit_word(Format::integer(bits).pixel_bytes(), [&](auto word) {
        std::uint64_t window = 0;
        int held = 0;
        for (std::size_t place = 0; place < samples.size(); place += sizeof word) {
            for (; held < bits; held += 8) window = window << 8 | *stream++;
            held -= bits;
            word = static_cast<decltype(word)>(((window >> held & mask) ^ sign) - sign);
            std::memcpy(&samples[place], &word, sizeof word);
        }
    });
}

void detail::pack_bits(ByteSpan samples, int bits, std::uint8_t* stream) {
    const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
    visit_word(Format::integer(bits).pixel_bytes(), [&](auto word) {
        std::uint64_t window = 0;
        int held = 0;
        for (std::size_t place = 0; place < samples.size(); place += sizeof word) {
            std::memcpy(&word, &samples[place], sizeof word);
            window = window << bits | (word & mask);
            for (held += bits; held >= 8; held -= 8) *stream++ = static_cast<std::uint8_t>(window >> (held - 8));
        }
        if (held > 0) *stream = static_cast<std::uint8_t>(window << (8 - held));
    });
}

std::string detail::listed(const std::vector<std::string>& names) {
    const std::size_t shown = std::min<std::size_t>(names.size(), 12);
    std::string text;
    for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + names[i];
    return shown == names.size() ? text : fmt::format("{} and {} more", text, names.size() - shown);
}

}  // namespace pelwave
