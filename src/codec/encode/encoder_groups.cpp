#include "codec/encode/encode_parameters.hpp"
#include "codec/encode/encoder_slot.hpp"
#include "codec/groups.hpp"
#include "codec/side_by_side.hpp"

// The part of an EncoderSlot that encodes batches.
namespace pelwave::detail {

std::vector<Patch> EncoderSlot::stage(std::span<const Image> pictures) {
    std::vector<Patch> patches;
    for (const Image& picture : pictures) {
        check_on_device(picture, device_);
        const std::optional<Patch> patch = plain_patch(picture);
        if (!patch) return {};
        patches.push_back(*patch);
    }
    device_.finish();
    return patches;
}

std::vector<Patch> EncoderSlot::stage(std::span<const HostView> pictures) {
    std::vector<Patch> patches = side_by_side(device_.state(), group_staging_, pictures);
    enqueue_upload(queue_, uploads_, pictures, patches);
    return patches;
}

template <typename Picture>
bool EncoderSlot::encode_group(std::span<const Picture> pictures, const Metadata& metadata,
                               std::span<Codestream> files) {
    Frame frame{parameters_for(pictures[0].shape(), options_, metadata.colour_space), writing(metadata, {}), {}};
    const ImageSize& size = frame.parameters.size;
    if (!target_for(size, options_).takes_all(frame.parameters)) return false;
    const DevicePictures staged = DevicePictures::of(stage(pictures), size);
    if (staged.maps.empty()) return false;
    Plan& plan = plan_for(frame, staged);
    if (!plan.blocks.transform(staged.buffers)) return false;

    const Assembly& assembly = plan.writer.write_all(plan.blocks.code());
    const auto all = std::make_shared<PinnedMemory>(plan.gather(queue_, assembly));
    for (std::size_t index = 0, start = 0; index < files.size(); start = assembly.ends[index++]) {
        const PinnedMemory bytes({all, all->data() + start}, assembly.ends[index] - start);
        if (options_.verify) frame.original = Original::of(pictures[index]);
        files[index] = {bytes, report_on(MemorySource(bytes.bytes()), frame, std::nullopt)};
    }
    return true;
}

template <typename Picture>
void EncoderSlot::encode_batch(std::span<const Picture> pictures, const Metadata& metadata, std::span<Codestream> files,
                               std::size_t first) {
    for (std::size_t begin = 0, end = 0; begin < pictures.size(); begin = end) {
        const Shape& shape = pictures[begin].shape();
        const std::size_t most = std::min(pictures.size(), begin + group_size(shape));
        while (end < most && pictures[end].shape() == shape) ++end;
        try {
            if (encode_group(pictures.subspan(begin, end - begin), metadata, files.subspan(begin, end - begin)))
                continue;
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::device) throw;
            release();
        }
        // One by one, they fit in less memory and tell which of them is at fault.
        for (std::size_t index = begin; index < end; ++index) {
            as_picture_of_batch(first + index, [&] { files[index] = encode(pictures[index], metadata); });
        }
    }
}

template void EncoderSlot::encode_batch(std::span<const Image>, const Metadata&, std::span<Codestream>, std::size_t);
template void EncoderSlot::encode_batch(std::span<const HostView>, const Metadata&, std::span<Codestream>, std::size_t);

}  // namespace pelwave::detail
