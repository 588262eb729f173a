#include "image/staging/stored_frames.hpp"

#include <utility>

#include "image/shape.hpp"
#include "support/arithmetic.hpp"

namespace pelwave::detail {

namespace {

/// What 64 work-items of swap_bytes take.
constexpr std::size_t swapped_bytes = 64 * 32;

/// As in PGM and PPM.
bool needs_only_swap(FrameLayout layout) {
    return !layout.is_plain() && std::exchange(layout.big_endian, false) && layout.is_plain();
}

}  // namespace

StoredFrames::StoredFrames(std::span<const FrameLayout* const> layouts, std::size_t start) : end_(start) {
    constexpr std::size_t alignment = 64;
    for (std::size_t first = 0, count = 1; first < layouts.size(); first += count) {
        const FrameLayout& layout = *layouts[first];
        // A series counts as one tall frame, which bottom-up rows would turn over as a whole.
        for (count = 1; !layout.bottom_up && first + count < layouts.size() && *layouts[first + count] == layout;)
            ++count;
        const std::size_t plain_bytes = layout.plain().bytes();
        Offsets series{round_up(end_, alignment), round_up(end_, alignment)};
        const bool is_swapped = needs_only_swap(layout);
        if (is_swapped) {
            swapped_.emplace_back(series.plain, round_up(count * plain_bytes, swapped_bytes));
        } else if (!layout.is_plain()) {
            series.stored = round_up(series.plain + count * plain_bytes, alignment);
            packed_.emplace_back(Series{packing_job(layout), series}).job.rows *= count;
        }
        for (std::size_t index = 0; index < count; ++index) {
            offsets_.push_back({series.plain + index * plain_bytes, series.stored + index * layout.bytes()});
        }
        end_ = series.stored + (is_swapped ? swapped_.back().second : count * layout.bytes());
    }
}

void StoredFrames::prepare(DeviceState& device) {
    if (!packed_.empty() || !swapped_.empty()) program_ = device.programs().get("image/staging/packing.cl");
}

void StoredFrames::enqueue_swaps(Queue& queue, std::string_view stage, const Buffer& buffer) const {
    for (const auto& [offset, bytes] : swapped_)
        queue.launch(stage, {program_, "swap_bytes"}, {bytes / swapped_bytes, 64}, {buffer, offset});
}

void StoredFrames::enqueue_unpack(Queue& queue, const Buffer& buffer) const {
    enqueue_swaps(queue, "unpack", buffer);
    for (const auto& [job, first] : packed_) {
        queue.launch("unpack", {program_, "unpack"}, Launch::covering(job.rows * job.row_samples),
                     {job, buffer, std::uint64_t{first.stored}, std::uint64_t{first.plain}});
    }
}

void StoredFrames::enqueue_pack(Queue& queue, const Buffer& buffer) const {
    enqueue_swaps(queue, "pack", buffer);
    for (const auto& [job, first] : packed_) {
        queue.launch("pack", {program_, "pack"}, Launch::covering(job.rows * job.row_words),
                     {job, buffer, std::uint64_t{first.plain}, std::uint64_t{first.stored}});
    }
}

std::vector<Patch> frame_patches(const FrameLayout& layout, const Buffer& buffer, std::size_t offset) {
    const Format format = Format::integer(layout.bits, layout.is_signed, layout.interleaved ? layout.components : 1);
    std::vector<Patch> patches;
    for (int c = 0; c < (layout.interleaved ? 1 : layout.components); ++c) {
        Patch patch{buffer, {layout.extent_of(c), format}, Bytes(offset)};
        offset += settle_pitches(patch.pitches, patch.shape);
        patches.push_back(patch);
    }
    return patches;
}

}  // namespace pelwave::detail
