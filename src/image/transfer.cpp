#include <pelwave/operand.hpp>

#include "device/device_state.hpp"
#include "image/shape.hpp"
#include "image/staging/transfer.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Moves the bytes as they are, unless a kernel must convert them or turn rows over.
template <typename View, typename Move>
bool transfer_directly(const Image& image, const View& view, Move move) {
    const std::vector<PlacedPatch> patches = patches_of(image);
    for (const auto& [at, plane, patch] : patches) {
        if (!patch.texels.in_buffer() || !same_pixels(patch.shape, view.shape()) ||
            is_bottom_up(patch.pitches) != is_bottom_up(view.pitches())) {
            return false;
        }
    }
    DeviceState& device = image.device().state();
    for (const PlacedPatch& placed : patches) {
        move(Transfer{device, "transfer pixels", placed.patch.memory, false}, placed.patch, view.crop(placed.box()));
    }
    return true;
}

}  // namespace

Image upload(const Device& device, const HostView& source, const UploadOptions& options) {
    Image target(device, reformatted(source.shape(), options.format.value_or(source.shape().format)),
                 {options.storage, options.use, options.true_texels});
    upload(source, target);
    return target;
}

void upload(const HostView& source, const Image& target) {
    check_convertible(source.shape(), target.shape());
    const auto move = [](const Transfer& transfer, const Patch& patch, const HostView& part) {
        std::vector<UploadRun> runs;
        add_runs(runs, part, patch);
        Queue& queue = transfer.device.queue();
        // Staging goes round this queue, whose work may still be using the image.
        queue.finish();
        queue.finish_after([&] { transfer.upload(queue, std::move(runs)); });
    };
    if (!transfer_directly(target, source, move)) copy(target.device(), source, target);
}

HostImage download(const Image& source) {
    HostImage target(source.shape());
    download(source, target.view());
    return target;
}

void download(const Image& source, const WritableView& target) {
    check_convertible(source.shape(), target.shape());
    const auto move = [](const Transfer& transfer, const Patch& patch, const WritableView& part) {
        std::vector<DownloadRun> runs;
        add_runs(runs, patch, part);
        transfer.download(transfer.device.queue(), runs);
    };
    if (!transfer_directly(source, target, move)) copy(source.device(), source, target);
}

}  // namespace pelwave
