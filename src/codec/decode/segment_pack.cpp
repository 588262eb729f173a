#include "codec/decode/segment_pack.hpp"

#include <algorithm>

namespace pelwave::detail {

SegmentPack::SegmentPack(const Source& source, const CodedBlocks& coded, std::uint64_t end)
    : source_(&source), whole_(&coded), runs_{{{0, end}, 0}}, size_(end) {}

SegmentPack::SegmentPack(const Source& source, const CodedBlocks& coded, std::span<const std::uint32_t> blocks)
    : source_(&source) {
    chosen_.reset(blocks.size());
    std::uint32_t own = 0;
    for (const std::uint32_t index : blocks) {
        const CodedBlock& block = coded.blocks[index];
        chosen_.blocks[own].zero_planes = block.zero_planes;
        chosen_.blocks[own].is_ht = block.is_ht;
        for (std::uint32_t next = block.first_segment; next != no_index; next = coded.segments[next].next) {
            const Segment& segment = coded.segments[next];
            chosen_.append(own, segment.offset, segment.length, segment.passes, segment.layer);
        }
        ++own;
    }
    std::vector<Segment*> in_file_order;
    in_file_order.reserve(chosen_.segments.size());
    for (Segment& segment : chosen_.segments) in_file_order.push_back(&segment);
    std::ranges::sort(in_file_order, {},
                      [](const Segment* segment) { return std::pair(segment->offset, segment->length); });

    // A packet's header costs less to take along than a read of its own would.
    constexpr std::uint64_t longest_gap = 256;
    for (Segment* segment : in_file_order) {
        if (runs_.empty() || segment->offset > runs_.back().bytes.end + longest_gap) {
            runs_.push_back({{segment->offset, segment->offset}, size_});
        }
        Run& run = runs_.back();
        run.bytes.end = segment->offset + segment->length;
        segment->offset = run.offset + (segment->offset - run.bytes.begin);
        size_ = run.offset + run.bytes.size();
    }
}

std::vector<ByteRange> SegmentPack::ranges() const {
    std::vector<ByteRange> all(runs_.size());
    std::ranges::transform(runs_, all.begin(), &Run::bytes);
    return all;
}

void SegmentPack::fetch() {
    fetched_ = std::make_unique_for_overwrite<std::uint8_t[]>(size_);
    for (const Run& run : runs_) source_->read(run.bytes.begin, {fetched_.get() + run.offset, run.bytes.size()});
}

void SegmentPack::prestage(DeviceState& device) {
    if (whole_ != nullptr && !source_->memory().empty()) prestaged_ = prestaged(device, source_->memory().first(size_));
}

void SegmentPack::add_runs(std::vector<UploadRun>& runs, std::uint64_t offset) const {
    if (fetched_) return runs.push_back({Rows::run(size_, offset), reinterpret_cast<std::byte*>(fetched_.get())});
    const std::span memory = std::as_bytes(prestaged_.size() > 0 ? prestaged_.bytes() : source_->memory());
    for (const Run& run : runs_) {
        const Rows rows = Rows::run(run.bytes.size(), offset + run.offset);
        runs.push_back(memory.empty() ? UploadRun{rows, nullptr, source_, run.bytes.begin}
                                      : UploadRun{rows, memory.data() + run.bytes.begin});
    }
}

std::uint64_t SegmentPack::offset_in_file(std::uint64_t offset_in_pack) const {
    if (runs_.empty()) return 0;
    const Run& run = *std::prev(std::ranges::upper_bound(runs_, offset_in_pack, {}, &Run::offset));
    return run.bytes.begin + (offset_in_pack - run.offset);
}

void PackedGroup::assign(std::vector<const SegmentPack*> packs) {
    packs_ = std::move(packs);
    joined_.reset(0);
    size_ = 0;
    for (const SegmentPack* pack : packs_) {
        if (packs_.size() > 1) joined_.append_blocks(pack->coded(), size_);
        size_ += pack->size();
    }
}

std::vector<UploadRun> PackedGroup::runs() const {
    std::vector<UploadRun> all;
    std::uint64_t offset = 0;
    for (const SegmentPack* pack : packs_) {
        pack->add_runs(all, offset);
        offset += pack->size();
    }
    return all;
}

}  // namespace pelwave::detail
