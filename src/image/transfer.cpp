#include <array>

#include "device/device_state.hpp"
#include "image/shape_checks.hpp"
#include "image/storage.hpp"

namespace pelwave {

using namespace detail;

namespace {

Rows rows_of(const Image& image, const HostView& view, int plane) {
    return {
        .row_bytes = image.shape().row_bytes(),
        .count = image.shape().extent.height,
        .device_offset = image.offset().count() + static_cast<std::size_t>(plane) * image.pitches().plane.count(),
        .device_pitch = image.pitches().row.count(),
        .host_pitch = view.pitches().row.count(),
    };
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

void detail::enqueue_upload(Queue& queue, const HostView& source, const Image& target) {
    check_same_shape(source.shape(), target.shape());
    for (int plane = 0; plane < source.shape().planes; ++plane) {
        queue.write("upload pixels", source.row(0, plane), target.storage().buffer, rows_of(target, source, plane));
    }
}

void detail::enqueue_download(Queue& queue, const Image& source, const WritableView& target) {
    check_same_shape(source.shape(), target.shape());
    for (int plane = 0; plane < source.shape().planes; ++plane) {
        queue.read("download pixels", source.storage().buffer, target.row(0, plane), rows_of(source, target, plane));
    }
}

void detail::copy_plane(const Image& source, const Image& target) {
    if (source.shape().extent.pixels() == 0) return;
    const auto origin_of = [](const Image& image) {
        const std::size_t pitch = image.pitches().row.count();
        return std::array<std::size_t, 3>{image.offset().count() % pitch, image.offset().count() / pitch, 0};
    };
    const std::array<std::size_t, 3> region{source.shape().row_bytes(), source.shape().extent.height, 1};
    check(clEnqueueCopyBufferRect(target.device().queue(), source.buffer(), target.buffer(), origin_of(source).data(),
                                  origin_of(target).data(), region.data(), source.pitches().row.count(), 0,
                                  target.pitches().row.count(), 0, 0, nullptr, nullptr),
          "copy a plane");
}

Image upload(const Device& device, const HostView& source) {
    Image target(device, source.shape());
    upload(source, target);
    return target;
}

void upload(const HostView& source, const Image& target) {
    transfer_and_wait(target, [&](Queue& queue) { enqueue_upload(queue, source, target); });
}

HostImage download(const Image& source) {
    HostImage target(source.shape());
    download(source, target.view());
    return target;
}

void download(const Image& source, const WritableView& target) {
    transfer_and_wait(source, [&](Queue& queue) { enqueue_download(queue, source, target); });
}

}  // namespace pelwave
