#include "codec/transcode/transcoder_slot.hpp"

#include <numeric>

#include "image/splitter.hpp"

namespace pelwave::detail {

namespace {

class SpillSink final : public Sink {
public:
    explicit SpillSink(SpillFile& file) : file_(file) {}
    void write(ByteSpan bytes) override { file_.append(bytes); }

private:
    SpillFile& file_;
};

}  // namespace

/// Recodes a file that does not fit at once, a range of its blocks at a time, for the splitter.
struct TranscoderSlot::BlockRanges {
    using Range = std::span<const QuantisedBlock>;

    [[nodiscard]] double cost(Range range) const { return task.setup().bytes_for(range); }

    static std::optional<std::pair<Range, Range>> halves(Range range) {
        if (range.size() < 2) return std::nullopt;
        return std::pair(range.first(range.size() / 2), range.subspan(range.size() / 2));
    }

    void run(Range range) const {
        task.throw_if_cancelled();
        const BlockBatch& all = task.setup().blocks;
        const auto first = static_cast<std::uint32_t>(range.data() - all.blocks.data());
        std::vector<std::uint32_t> numbers(range.size());
        std::iota(numbers.begin(), numbers.end(), first);
        const SegmentPack pack = task.request().pack_of(numbers);
        // A truncated file may have millions of blocks without a pass.
        pack.coded().segments.empty() ? task.recoded.append_blocks(pack.coded(), 0) : recode(range, pack);
        // Writing the file is still to come.
        task.report_progress(static_cast<double>(first + range.size()) / static_cast<double>(all.blocks.size() + 1));
    }

    void recode(Range range, const SegmentPack& pack) const {
        const BlockBatch& all = task.setup().blocks;
        slot.packs_.assign({&pack});
        const BlockRecoder::Recoded part = slot.recoder_.recode({all.index_type, {range.begin(), range.end()}},
                                                                slot.packs_, task.setup().coder, group);
        const std::uint64_t start = task.spill->size();
        SpillSink sink(*task.spill);
        StagedDownloads downloads(slot.workspace_.device(), "download blocks");
        downloads.add(part.bytes, {{Rows::run(part.size), nullptr, &sink}});
        downloads.finish();
        task.recoded.append_blocks(part.coded, start);
    }

    [[nodiscard]] bool recover() const {
        slot.reset();
        return true;
    }

    TranscoderSlot& slot;
    TranscodeTask& task;
    Group& group;
};

void TranscoderSlot::run(Group& group) {
    workspace_.begin_group(group.tasks.size(), group.tasks[0]->demand.weight, group.is_alone);
    if (group.tasks.size() > 1) return run_at_once(group);
    auto& task = static_cast<TranscodeTask&>(*group.tasks[0]);
    const BlockRanges ranges{*this, task, group};
    Splitter splitter(task.round_bytes());
    if (task.pack() != nullptr &&
        splitter.attempt(
            task.setup().device_bytes, [&] { run_at_once(group); }, [&] { return ranges.recover(); })) {
        return;
    }
    task.recoded.reset(0);
    task.spill = std::make_unique<SpillFile>();
    splitter.run(BlockRanges::Range(task.setup().blocks.blocks), ranges);
}

void TranscoderSlot::run_at_once(Group& group) {
    const RecodeSetup& first = static_cast<TranscodeTask*>(group.tasks[0])->setup();
    BlockBatch batch{first.blocks.index_type, {}};
    std::vector<const SegmentPack*> packs;
    for (const Task* task : group.tasks) {
        const auto& own = static_cast<const TranscodeTask&>(*task);
        const std::vector<QuantisedBlock>& blocks = own.setup().blocks.blocks;
        batch.blocks.insert(batch.blocks.end(), blocks.begin(), blocks.end());
        packs.push_back(own.pack());
    }
    packs_.assign(std::move(packs));
    const BlockRecoder::Recoded all = recoder_.recode(std::move(batch), packs_, first.coder, group);

    auto block = all.coded.blocks.begin();
    std::uint64_t end = 0;
    for (Task* task : group.tasks) {
        auto& own = static_cast<TranscodeTask&>(*task);
        const std::uint64_t start = end;
        own.recoded.reset(own.setup().blocks.blocks.size());
        for (std::uint32_t index = 0; index < own.recoded.blocks.size(); ++index, ++block) {
            own.recoded.blocks[index].zero_planes = block->zero_planes;
            for (std::uint32_t at = block->first_segment; at != no_index; at = all.coded.segments[at].next) {
                const Segment& segment = all.coded.segments[at];
                own.recoded.append(index, segment.offset - start, segment.length, segment.passes, 0);
                end += segment.length;
            }
        }
        own.undelivered = all.bytes;
        own.undelivered_range = {start, end};
    }
}

void TranscoderSlot::reset() noexcept {
    queue_.drain();
    workspace_.release();
}

}  // namespace pelwave::detail
