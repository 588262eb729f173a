#include "codec/decode/segment_pack.hpp"

#include <algorithm>

namespace pelwave::detail {

void SegmentPack::clear() {
    coded_.reset(0);
    runs_.clear();
    size_ = 0;
}

void SegmentPack::add_blocks(const CodedBlocks& coded, std::span<const std::uint32_t> blocks, std::uint64_t shift) {
    auto own = static_cast<std::uint32_t>(coded_.blocks.size());
    coded_.blocks.resize(own + blocks.size());
    for (const std::uint32_t index : blocks) {
        const CodedBlock& block = coded.blocks[index];
        coded_.blocks[own].zero_planes = block.zero_planes;
        coded_.blocks[own].is_ht = block.is_ht;
        for (std::uint32_t next = block.first_segment; next != no_index; next = coded.segments[next].next) {
            const Segment& segment = coded.segments[next];
            coded_.append(own, segment.offset + shift, segment.length, segment.passes, segment.layer);
        }
        ++own;
    }
}

void SegmentPack::add_whole(const Source& source, const CodedBlocks& coded, std::span<const std::uint32_t> blocks) {
    add_blocks(coded, blocks, size_);
    runs_.push_back({&source, {0, source.size()}, size_});
    size_ += source.size();
}

void SegmentPack::add(const Source& source, const CodedBlocks& coded, std::span<const std::uint32_t> blocks) {
    const std::size_t first_segment = coded_.segments.size();
    add_blocks(coded, blocks, 0);
    std::vector<Segment*> in_file_order;
    for (Segment& segment : std::span(coded_.segments).subspan(first_segment)) in_file_order.push_back(&segment);
    std::ranges::sort(in_file_order, {},
                      [](const Segment* segment) { return std::pair(segment->offset, segment->length); });

    // A packet's header costs less to take along than a read of its own would.
    constexpr std::uint64_t longest_gap = 256;
    const std::size_t first_run = runs_.size();
    for (Segment* segment : in_file_order) {
        if (runs_.size() == first_run || segment->offset > runs_.back().bytes.end + longest_gap) {
            runs_.push_back({&source, {segment->offset, segment->offset}, size_});
        }
        Run& run = runs_.back();
        run.bytes.end = segment->offset + segment->length;
        segment->offset = run.place + (segment->offset - run.bytes.begin);
        size_ = run.place + run.bytes.size();
    }
}

void SegmentPack::read_into(std::span<std::uint8_t> target) const {
    for (const Run& run : runs_) run.source->read(run.bytes.begin, target.subspan(run.place, run.bytes.size()));
}

std::vector<HostRun<const std::byte>> SegmentPack::in_memory() const {
    std::vector<HostRun<const std::byte>> runs;
    runs.reserve(runs_.size());
    for (const Run& run : runs_) {
        const std::span memory = std::as_bytes(run.source->memory());
        runs.push_back({memory.data() + run.bytes.begin, Rows::run(run.bytes.size(), run.place)});
    }
    return runs;
}

std::uint64_t SegmentPack::place_in_file(std::uint64_t place_in_pack) const {
    const Run& run = *std::prev(std::ranges::upper_bound(runs_, place_in_pack, {}, &Run::place));
    return run.bytes.begin + (place_in_pack - run.place);
}

}  // namespace pelwave::detail
