#include "io/rows.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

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

/// How many rows at a time lie interleaved and without gaps.
std::size_t rows_in_run(const HostView& rows) {
    const Shape& shape = rows.shape();
    const bool is_packed = rows.pitches().row.count() == static_cast<std::ptrdiff_t>(shape.row_bytes());
    return shape.planes == 1 && is_packed ? shape.extent.height : 1;
}

}  // namespace

void PictureReader::read_rows(const WritableView& rows) {
    const Shape& shape = rows.shape();
    check_rows(shape, shape_, next_row_);
    const std::size_t sample_bytes = size_of(shape.format.type());
    std::vector<std::uint8_t> interleaved(shape.planes > 1 ? interleaved_row_bytes(shape) : 0);
    const std::size_t run = rows_in_run(rows);
    for (std::size_t y = 0; y < shape.extent.height; y += run) {
        if (shape.planes == 1) {
            read_run(std::exchange(next_row_, next_row_ + run),
                     {reinterpret_cast<std::uint8_t*>(rows.row(y)), run * shape.row_bytes()});
            continue;
        }
        read_row(next_row_++, interleaved);
        for (int c = 0; c < shape.planes; ++c)
            copy_samples(shape.extent.width, sample_bytes, &interleaved[c * sample_bytes], shape.planes, rows.row(y, c),
                         1);
    }
}

void PictureReader::read_run(std::size_t y, WritableBytes rows) {
    const std::size_t row_bytes = interleaved_row_bytes(shape_);
    for (; !rows.empty(); rows = rows.subspan(row_bytes)) read_row(y++, rows.first(row_bytes));
}

void PictureWriter::write_rows(const HostView& rows) {
    const Shape& shape = rows.shape();
    check_rows(shape, shape_, next_row_);
    const std::size_t sample_bytes = size_of(shape.format.type());
    std::vector<std::uint8_t> interleaved(shape.planes > 1 ? interleaved_row_bytes(shape) : 0);
    const std::size_t run = rows_in_run(rows);
    for (std::size_t y = 0; y < shape.extent.height; y += run) {
        if (shape.planes == 1) {
            write_run(std::exchange(next_row_, next_row_ + run),
                      {reinterpret_cast<const std::uint8_t*>(rows.row(y)), run * shape.row_bytes()});
            continue;
        }
        for (int c = 0; c < shape.planes; ++c)
            copy_samples(shape.extent.width, sample_bytes, rows.row(y, c), 1, &interleaved[c * sample_bytes],
                         shape.planes);
        write_row(next_row_++, interleaved);
    }
}

void PictureWriter::write_run(std::size_t y, ByteSpan rows) {
    const std::size_t row_bytes = interleaved_row_bytes(shape_);
    for (; !rows.empty(); rows = rows.subspan(row_bytes)) write_row(y++, rows.first(row_bytes));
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

}  // namespace pelwave
