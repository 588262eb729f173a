#include <pelwave/operand.hpp>

#include "device/device_state.hpp"
#include "image/shape.hpp"
#include "image/storage/move.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Uses OpenCL's own transfers if they can do the work: they neither convert nor turn rows over, and need no staging.
template <typename View, typename Enqueue>
bool transfer_directly(const Image& image, const View& view, Enqueue enqueue) {
    const std::vector<PlacedPatch> patches = patches_of(image);
    for (const auto& [at, plane, patch] : patches) {
        if (!patch.texels.in_buffer() || !same_pixels(patch.shape, view.shape()) ||
            is_bottom_up(patch.pitches) != is_bottom_up(view.pitches())) {
            return false;
        }
    }
    Queue& queue = image.device().state().queue();
    queue.finish_after([&] {
        for (const PlacedPatch& placed : patches) enqueue(queue, placed.patch, view.crop(placed.box()));
    });
    return true;
}

}  // namespace

Image upload(const Device& device, const HostView& source, const UploadOptions& options) {
    Image target(device, reformatted(source.shape(), options.format.value_or(source.shape().format)),
                 {options.storage, options.use});
    upload(source, target);
    return target;
}

void upload(const HostView& source, const Image& target) {
    check_convertible(source.shape(), target.shape());
    const auto enqueue = [](Queue& queue, const Patch& patch, const HostView& part) {
        enqueue_upload(queue, part, patch);
    };
    if (!transfer_directly(target, source, enqueue)) copy(target.device(), source, target);
}

HostImage download(const Image& source) {
    HostImage target(source.shape());
    download(source, target.view());
    return target;
}

void download(const Image& source, const WritableView& target) {
    check_convertible(source.shape(), target.shape());
    if (!transfer_directly(source, target, enqueue_download)) copy(source.device(), source, target);
}

}  // namespace pelwave
