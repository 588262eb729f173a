#include <algorithm>

#include "device/device_state.hpp"
#include "image/shape.hpp"
#include "image/storage.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Calls `transfer(first_host_row, rows)` for each run of evenly spaced rows, from the lowest address up.
template <typename View, typename Transfer>
void for_each_run(const Image& image, const View& view, Transfer transfer) {
    if (is_bottom_up(view.pitches())) return for_each_run(image.upside_down(), view.upside_down(), transfer);
    const Extent& extent = image.shape().extent;
    const auto slices_adjoin = [&](const Pitches& pitches) {
        return pitches.offset_of(extent.height, 0, 0) == pitches.slice.count();
    };
    const std::size_t slices = slices_adjoin(image.pitches()) && slices_adjoin(view.pitches()) ? extent.depth : 1;
    for (int plane = 0; plane < image.shape().planes; ++plane) {
        for (std::size_t z = 0; z < extent.depth; z += slices) {
            const std::ptrdiff_t offset = image.offset().count() + image.pitches().offset_of(0, z, plane);
            transfer(view.row(0, plane, z), Rows{.row_bytes = image.shape().row_bytes(),
                                                 .count = extent.height * slices,
                                                 .device_offset = static_cast<std::size_t>(offset),
                                                 .device_pitch = static_cast<std::size_t>(image.pitches().row.count()),
                                                 .host_pitch = static_cast<std::size_t>(view.pitches().row.count())});
        }
    }
}

/// Whether OpenCL's own transfers can do the work: they neither convert nor turn rows over.
bool is_direct(const Image& image, const HostView& view) {
    return same_pixels(image.shape(), view.shape()) && is_bottom_up(image.pitches()) == is_bottom_up(view.pitches());
}

}  // namespace

Image detail::image_like(const Device& device, const HostView& view) {
    const Image image(device, view.shape());
    return is_bottom_up(view.pitches()) ? image.upside_down() : image;
}

void detail::enqueue_upload(Queue& queue, const HostView& source, const Image& target) {
    for_each_run(target, source, [&](const std::byte* host, const Rows& rows) {
        queue.write("upload pixels", host, target.storage().buffer, rows);
    });
}

void detail::enqueue_download(Queue& queue, const Image& source, const WritableView& target) {
    for_each_run(source, target, [&](std::byte* host, const Rows& rows) {
        queue.read("download pixels", source.storage().buffer, host, rows);
    });
}

void detail::for_each_piece(const Device& device, const HostView& view,
                            const std::function<void(const Box&, const Image&)>& work) {
    // Large enough for the link's full speed. Half the room is left to the work, and to other threads.
    constexpr std::uint64_t enough_bytes = std::uint64_t{32} << 20;
    const Shape& shape = view.shape();
    if (shape.extent.pixels() == 0) return;
    const std::size_t plane_bytes = std::min(enough_bytes, device.state().room() / 2) / shape.planes;
    const auto fitting = [&](std::size_t item_bytes, std::size_t count) {
        return std::clamp<std::size_t>(plane_bytes / item_bytes, 1, count);
    };
    Extent size{fitting(shape.format.pixel_bytes(), shape.extent.width)};
    const std::size_t row_bytes = aligned_pitches({size, shape.format}).row.count();
    size.height = fitting(row_bytes, shape.extent.height);
    size.depth = fitting(row_bytes * size.height, shape.extent.depth);

    const Image staging = image_like(device, view.crop(Box::at({}, size)));
    for (std::size_t z = 0; z < shape.extent.depth; z += size.depth) {
        for (std::size_t y = 0; y < shape.extent.height; y += size.height) {
            for (std::size_t x = 0; x < shape.extent.width; x += size.width) {
                const Extent own{std::min(size.width, shape.extent.width - x),
                                 std::min(size.height, shape.extent.height - y),
                                 std::min(size.depth, shape.extent.depth - z)};
                work(Box::at({x, y, z}, own), staging.crop(Box::at({}, own)));
            }
        }
    }
}

Image upload(const Device& device, const HostView& source, const UploadOptions& options) {
    Shape shape = source.shape();
    shape.format = options.format.value_or(shape.format);
    shape.planes = shape.format.channels() == 1 ? source.shape().components() : 1;
    Image target(device, shape);
    upload(source, target);
    return target;
}

void upload(const HostView& source, const Image& target) {
    check_convertible(source.shape(), target.shape());
    Queue& queue = target.device().state().queue();
    queue.finish_after([&] {
        if (is_direct(target, source)) return enqueue_upload(queue, source, target);
        for_each_piece(target.device(), source, [&](const Box& box, const Image& piece) {
            enqueue_upload(queue, source.crop(box), piece);
            copy(piece, target.crop(box));
        });
    });
}

HostImage download(const Image& source) {
    HostImage target(source.shape());
    download(source, target.view());
    return target;
}

void download(const Image& source, const WritableView& target) {
    check_convertible(source.shape(), target.shape());
    Queue& queue = source.device().state().queue();
    queue.finish_after([&] {
        if (is_direct(source, target)) return enqueue_download(queue, source, target);
        for_each_piece(source.device(), target, [&](const Box& box, const Image& piece) {
            copy(source.crop(box), piece);
            enqueue_download(queue, piece, target.crop(box));
        });
    });
}

}  // namespace pelwave
