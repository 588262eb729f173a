#include <cstring>

#include <pelwave/picture_file.hpp>

#include "image/shape.hpp"
#include "support/fail.hpp"

// Between users' views and the interleaved rows of the readers and writers.
namespace pelwave {

using namespace detail;

namespace {

void check_rows(const Shape& rows, const Shape& picture, std::size_t first_row) {
    check_plain(rows, "rows of a picture file");
    if (rows.extent.width != picture.extent.width || rows.components() != picture.components() ||
        rows.format.type() != picture.format.type() || rows.extent.height > picture.extent.height - first_row) {
        fail(ErrorKind::argument, "{} are not rows of {} from row {} on", to_string(rows), to_string(picture),
             first_row);
    }
}

/// Copies one component of a row. The steps count samples.
void copy_component(const Shape& shape, const void* from, std::size_t from_step, void* to, std::size_t to_step) {
    visit_sample_type(shape.format.type(), [=, width = shape.extent.width](auto sample) {
        for (std::size_t x = 0; x < width; ++x) {
            std::memcpy(static_cast<char*>(to) + x * to_step * sizeof sample,
                        static_cast<const char*>(from) + x * from_step * sizeof sample, sizeof sample);
        }
    });
}

}  // namespace

void PictureReader::read_rows(const WritableView& rows) {
    const Shape& shape = rows.shape();
    check_rows(shape, shape_, next_row_);
    std::vector<std::uint8_t> interleaved(shape.planes > 1 ? shape.row_bytes() * shape.planes : 0);
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        if (shape.planes == 1) {
            read_row(next_row_++, {reinterpret_cast<std::uint8_t*>(rows.row(y)), shape.row_bytes()});
            continue;
        }
        read_row(next_row_++, interleaved);
        for (int plane = 0; plane < shape.planes; ++plane) {
            copy_component(shape, &interleaved[plane * shape.format.pixel_bytes()], shape.planes, rows.row(y, plane),
                           1);
        }
    }
}

void PictureWriter::write_rows(const HostView& rows) {
    const Shape& shape = rows.shape();
    check_rows(shape, shape_, next_row_);
    std::vector<std::uint8_t> interleaved(shape.planes > 1 ? shape.row_bytes() * shape.planes : 0);
    for (std::size_t y = 0; y < shape.extent.height; ++y) {
        if (shape.planes == 1) {
            write_row(next_row_++, {reinterpret_cast<const std::uint8_t*>(rows.row(y)), shape.row_bytes()});
            continue;
        }
        for (int plane = 0; plane < shape.planes; ++plane) {
            copy_component(shape, rows.row(y, plane), 1, &interleaved[plane * shape.format.pixel_bytes()],
                           shape.planes);
        }
        write_row(next_row_++, interleaved);
    }
}

void PictureWriter::finish() {
    if (next_row_ != shape_.extent.height) {
        fail(ErrorKind::argument, "only {} of the picture's {} rows were written", next_row_, shape_.extent.height);
    }
    write_end();
}

}  // namespace pelwave
