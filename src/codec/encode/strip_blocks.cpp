#include "codec/encode/strip_blocks.hpp"

namespace pelwave::detail {

StripBlocks::StripBlocks(Workspace& workspace, Queue& queue, const Layout& layout, const SourceImage& source)
    : workspace_(workspace), queue_(queue), layout_(layout) {
    std::size_t component = 0;
    for (const SourceImage::Part& part : source.parts) {
        walks_.emplace_back(workspace, queue, layout, source, part, component);
        component += part.shape.components();
    }
}

void StripBlocks::walk(const StripWalk::Visit& visit) {
    for (StripWalk& part : walks_) part.run(visit);
}

void StripBlocks::add_to(std::span<SizeModel> models, const RateTarget& target) {
    walk([&](Batch& batch) { batch.add_to(models, target); });
}

const CodedBlocks& StripBlocks::code() {
    return collect([](Batch& batch) -> const CodedBlocks& { return batch.code(); });
}

const CodedBlocks& StripBlocks::code(std::span<const CoarserSteps> coarser) {
    return collect([&](Batch& batch) -> const CodedBlocks& { return batch.code(coarser); });
}

const CodedBlocks& StripBlocks::collect(const std::function<const CodedBlocks&(Batch&)>& code_batch) {
    spill_.clear();
    coded_.reset(layout_.block_count());
    walk([&](Batch& batch) {
        const CodedBlocks& part = code_batch(batch);
        Assembly runs;
        for (const Segment& segment : part.segments) runs.append(segment.offset, segment.length, false);
        const std::uint64_t start = spill(runs, batch);
        for (std::size_t index = 0; index < part.blocks.size(); ++index) {
            const std::uint32_t number = batch.numbers()[index];
            coded_.blocks[number].zero_planes = part.blocks[index].zero_planes;
            coded_.blocks[number].is_ht = part.blocks[index].is_ht;
            for (std::uint32_t i = part.blocks[index].first_segment; i != no_index; i = part.segments[i].next) {
                coded_.append(number, start + runs.pieces[i].to, part.segments[i].length, part.segments[i].passes, 0);
            }
        }
    });
    return coded_;
}

const MeasuredBlocks& StripBlocks::measure(std::span<const DroppedPlanes> dropped_planes) {
    spill_.clear();
    measured_.blocks.assign(layout_.block_count(), {});
    measured_.ends.clear();
    walk([&](Batch& batch) {
        const MeasuredBlocks& part = batch.measure(dropped_planes);
        Assembly runs;
        for (const BlockPasses& block : part.blocks) {
            runs.append(block.offset, block.passes == 0 ? 0 : part.ends[block.first_end + block.passes - 1].length,
                        false);
        }
        const std::uint64_t start = spill(runs, batch);
        for (std::size_t index = 0; index < part.blocks.size(); ++index) {
            BlockPasses& block = measured_.blocks[batch.numbers()[index]] = part.blocks[index];
            block.offset = start + runs.pieces[index].to;
            block.first_end += static_cast<std::uint32_t>(measured_.ends.size());
        }
        measured_.ends.insert(measured_.ends.end(), part.ends.begin(), part.ends.end());
    });
    return measured_;
}

std::uint64_t StripBlocks::spill(const Assembly& runs, const Batch& batch) {
    const std::uint64_t start = spill_.size();
    if (runs.size > 0) spill_.append(Gatherer(workspace_).gather(queue_, runs, batch.bytes()).bytes());
    return start;
}

}  // namespace pelwave::detail
