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

bool run_alike(const Image& image, const HostView& view) {
    return is_bottom_up(image.pitches()) == is_bottom_up(view.pitches());
}

template <typename Enqueue>
void transfer_and_wait(const Image& image, Enqueue enqueue) {
    Queue& queue = image.device().state().queue();
    try {
        enqueue(queue);
    } catch (...) {
        queue.drain();
        throw;
    }
    queue.finish();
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

Image upload(const Device& device, const HostView& source) {
    Image target(device, source.shape());
    upload(source, target);
    return target;
}

void upload(const HostView& source, const Image& target) {
    check_same_shape(source.shape(), target.shape());
    const bool turns = !run_alike(target, source);
    const Image landing = turns ? image_like(target.device(), source) : target;
    transfer_and_wait(target, [&](Queue& queue) {
        enqueue_upload(queue, source, landing);
        if (turns) copy(landing, target);
    });
}

HostImage download(const Image& source) {
    HostImage target(source.shape());
    download(source, target.view());
    return target;
}

void download(const Image& source, const WritableView& target) {
    check_same_shape(source.shape(), target.shape());
    const bool turns = !run_alike(source, target);
    const Image leaving = turns ? image_like(source.device(), target) : source;
    if (turns) copy(source, leaving);
    transfer_and_wait(source, [&](Queue& queue) { enqueue_download(queue, leaving, target); });
}

}  // namespace pelwave
