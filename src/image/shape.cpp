#include "image/shape.hpp"

#include <algorithm>

#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

std::string text_of(const Extent& extent) {
    return fmt::format("{}x{}", extent.width, extent.height) +
           (extent.depth == 1 ? "" : fmt::format("x{}", extent.depth));
}

void check_dimensions(const Shape& shape) {
    const bool has_depth = shape.dimensions == Dimensions::d2_array || shape.dimensions == Dimensions::d3;
    if (!has_depth && shape.extent.depth != 1) {
        fail(ErrorKind::argument, "only a volume or a 2D array has a depth, and the size is {}", text_of(shape.extent));
    }
    if (shape.dimensions == Dimensions::d1 && shape.extent.height != 1) {
        fail(ErrorKind::argument, "a 1D picture has a height of 1, and the size is {}", text_of(shape.extent));
    }
}

/// The bytes from the start of the first of `count` items to the end of the last.
std::size_t span_of(std::size_t count, std::size_t item_bytes, std::size_t pitch, const char* name) {
    if (pitch < item_bytes) {
        fail(ErrorKind::argument, "the {} pitch is {} bytes, but must be at least {}", name, pitch, item_bytes);
    }
    if (count == 0 || item_bytes == 0) return 0;
    if (count > (SIZE_MAX / 4) / pitch) {
        fail(ErrorKind::argument, "the {} pitch of {} bytes is larger than any memory", name, pitch);
    }
    return (count - 1) * pitch + item_bytes;
}

}  // namespace

std::string detail::size_text(const Shape& shape) {
    const Extent& extent = shape.extent;
    if (shape.dimensions == Dimensions::d1_array) return fmt::format("{} layers of {}", extent.height, extent.width);
    if (shape.dimensions == Dimensions::d2_array) {
        return fmt::format("{} layers of {}x{}", extent.depth, extent.width, extent.height);
    }
    return text_of(extent);
}

void detail::check_shape(const Shape& shape) {
    // Kernels count the samples of a row, and the rows, in 32-bit integers.
    constexpr std::size_t longest_side = std::size_t{1} << 28;
    constexpr double most_bytes = 0x1p48;
    if (shape.planes < 1) fail(ErrorKind::argument, "a picture has at least one plane, not {}", shape.planes);
    if (shape.planes > 1 && shape.format.channels() > 1) {
        fail(ErrorKind::argument, "a picture has interleaved channels or planes, not both");
    }
    check_dimensions(shape);
    const Extent& extent = shape.extent;
    const double rows = static_cast<double>(extent.height) * static_cast<double>(extent.depth) * shape.planes;
    if (std::max({extent.width, extent.height, extent.depth}) > longest_side ||
        static_cast<double>(shape.row_bytes()) * rows > most_bytes) {
        fail(ErrorKind::limit, "a picture of {} is past the limit of {} pixels a side and 2^48 bytes", to_string(shape),
             longest_side);
    }
}

std::size_t detail::settle_pitches(Pitches& pitches, const Shape& shape) {
    if (pitches.slice.count() < 0 || pitches.plane.count() < 0) {
        fail(ErrorKind::argument, "only the row pitch can be negative");
    }
    const auto settle = [](Bytes& pitch, std::size_t packed) {
        if (pitch.count() == 0) pitch = Bytes(packed);
        const auto bytes = static_cast<std::size_t>(pitch.count());
        return pitch.count() < 0 ? -bytes : bytes;
    };
    const std::size_t row = settle(pitches.row, shape.row_bytes());
    const std::size_t slice_bytes = span_of(shape.extent.height, shape.row_bytes(), row, "row");
    const std::size_t slice = settle(pitches.slice, row * shape.extent.height);
    const std::size_t plane_bytes = span_of(shape.extent.depth, slice_bytes, slice, "slice");
    return span_of(shape.planes, plane_bytes, settle(pitches.plane, slice * shape.extent.depth), "plane");
}

void detail::check_convertible(const Shape& source, const Shape& target) {
    const auto is_colour = [](const Shape& shape) { return shape.components() == 3 || shape.components() == 4; };
    if (source.extent != target.extent ||
        (source.components() != target.components() && !(is_colour(source) && is_colour(target)))) {
        fail(ErrorKind::argument, "the source is {}, but the target is {}", to_string(source), to_string(target));
    }
}

void detail::check_plain(const Shape& shape, const char* work) {
    const Format& format = shape.format;
    if (!is_plain(format)) {
        fail(ErrorKind::unsupported, "a picture of {} cannot be {}; copy it to another format first", to_string(shape),
             work);
    }
    check_flat(shape, work);
}

void detail::check_flat(const Shape& shape, const char* work) {
    if (shape.extent.depth == 1 && (shape.dimensions != Dimensions::d1_array || shape.extent.height == 1)) return;
    fail(ErrorKind::unsupported, "a volume or an array ({}) cannot be {}; crop one slice or layer at a time",
         to_string(shape), work);
}

std::pair<std::ptrdiff_t, std::ptrdiff_t> detail::byte_range(const Shape& shape, const Pitches& pitches) {
    const Extent& extent = shape.extent;
    const std::ptrdiff_t last_row = pitches.offset_of(extent.height - 1, 0, 0);
    const std::ptrdiff_t last_slice = pitches.offset_of(0, extent.depth - 1, shape.planes - 1);
    return {std::min<std::ptrdiff_t>(last_row, 0),
            std::max<std::ptrdiff_t>(last_row, 0) + last_slice + static_cast<std::ptrdiff_t>(shape.row_bytes())};
}

Part Part::cropped(const Shape& shape, const Pitches& pitches, const Box& box) {
    const auto fits = [](std::size_t first, std::size_t count, std::size_t all) {
        return first <= all && count <= all - first;
    };
    const Extent& whole = shape.extent;
    const Extent size{box.width, box.height, box.depth};
    if (!fits(box.x, box.width, whole.width) || !fits(box.y, box.height, whole.height) ||
        !fits(box.z, box.depth, whole.depth)) {
        fail(ErrorKind::argument, "a box of {} at ({}, {}, {}) reaches outside the {} picture", text_of(size), box.x,
             box.y, box.z, text_of(whole));
    }
    const auto left = static_cast<std::ptrdiff_t>(box.x * shape.format.pixel_bytes());
    const Part part{{size, shape.format, shape.planes, shape.dimensions},
                    pitches,
                    size.pixels() == 0 ? 0 : pitches.offset_of(box.y, box.z, 0) + left};
    check_dimensions(part.shape);
    return part;
}

Part Part::upside_down(const Shape& shape, const Pitches& pitches) {
    const std::ptrdiff_t last_row = shape.extent.pixels() == 0 ? 0 : pitches.offset_of(shape.extent.height - 1, 0, 0);
    return {shape, {-pitches.row, pitches.slice, pitches.plane}, last_row};
}

Part Part::with_dimensions(const Shape& shape, const Pitches& pitches, Dimensions dimensions) {
    const Part part{{shape.extent, shape.format, shape.planes, dimensions}, pitches};
    check_dimensions(part.shape);
    return part;
}

}  // namespace pelwave
