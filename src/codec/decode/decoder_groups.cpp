#include <deque>

#include "codec/decode/decoder_slot.hpp"
#include "codec/decode/output_shapes.hpp"
#include "codec/groups.hpp"
#include "codec/side_by_side.hpp"
#include "image/storage/move.hpp"

// The part of a DecoderSlot that decodes batches.
namespace pelwave::detail {

void DecoderSlot::decode_group_into(const Group& files, const std::vector<Patch>& patches) {
    std::vector<FilePiece> pieces;
    pieces.reserve(files.size());
    for (const auto& file : files) {
        check_target(file->view.outputs, patches[pieces.size()].shape);
        pieces.push_back({file.get(), file->view.area, file->view.area, {patches[pieces.size()]}});
    }
    pieces_.enqueue_group(pieces);
    pieces_.finish();
}

bool DecoderSlot::decode_group(const Group& files, std::span<std::optional<Image>> targets) {
    std::vector<Shape> shapes;
    for (const auto& file : files) shapes.push_back(common_shape(file->view.outputs, options_.planar));
    Buffer buffer;
    const std::vector<Patch> patches = side_by_side(device_.state(), buffer, shapes);
    decode_group_into(files, patches);
    std::ranges::transform(patches, targets.begin(), [&](const Patch& patch) { return image_of(device_, patch); });
    return true;
}

bool DecoderSlot::decode_group(const Group& files, std::span<const Image> targets) {
    std::vector<Patch> patches;
    for (const Image& target : targets) {
        check_on_device(target, device_);
        const std::optional<Patch> patch = plain_patch(target);
        if (!patch) return false;
        patches.push_back(*patch);
    }
    device_.finish();
    decode_group_into(files, patches);
    return true;
}

bool DecoderSlot::decode_group(const Group& files, std::span<const WritableView> targets) {
    const std::vector<Patch> patches = side_by_side(device_.state(), staging_, targets);
    decode_group_into(files, patches);
    download_now(queue_, downloads_, patches, targets);
    return true;
}

template <typename Picture>
void DecoderSlot::decode_batch(std::span<const ByteSpan> files, std::span<Picture> targets, std::size_t first) {
    for (std::size_t done = 0; done < files.size();) {
        std::deque<MemorySource> sources;
        try {
            Group group;
            double load = 0;
            for (std::size_t most = files.size() - done; group.size() < most;) {
                auto file = open(sources.emplace_back(files[done + group.size()]));
                load += PieceSizes(device_.state(), *file).load_of(file->view.area);
                most = std::min(most, group_size(file->output_samples()));
                if (load > 1 || group.size() >= most) break;
                group.push_back(std::move(file));
            }
            if (!group.empty() && decode_group(group, targets.subspan(done, group.size()))) {
                for (const auto& file : group) report(*file);
                done += group.size();
                continue;
            }
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::device) throw;
            queue_.drain();
            pieces_.release();
            staging_.reset();
        }
        // One by one, they fit in less memory and tell which of them is at fault.
        for (const MemorySource& source : sources) {
            as_picture_of_batch(first + done, [&] { decode(source, targets[done]); });
            ++done;
        }
    }
}

template void DecoderSlot::decode_batch(std::span<const ByteSpan>, std::span<std::optional<Image>>, std::size_t);
template void DecoderSlot::decode_batch(std::span<const ByteSpan>, std::span<const Image>, std::size_t);
template void DecoderSlot::decode_batch(std::span<const ByteSpan>, std::span<const WritableView>, std::size_t);

}  // namespace pelwave::detail
