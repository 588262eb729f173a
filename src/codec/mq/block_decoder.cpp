#include <algorithm>

#include "codec/corrupt_block.hpp"
#include "codec/mq/mq_coder.hpp"
#include "codec/mq/schedule.hpp"
#include "device/fault_flag.hpp"
#include "device/frame_list.hpp"

namespace pelwave::detail {

namespace {

class MqBlockDecoder final : public BlockDecoder {
public:
    MqBlockDecoder(Workspace& workspace, const BlockBatch& batch)
        : workspace_(workspace),
          device_(workspace.device()),
          fault_(workspace.fault_flag("MQ")),
          tables_(mq_tables(device_)),
          jobs_(workspace, "MQ decoding jobs"),
          runs_(workspace, "MQ runs"),
          teams_(workspace, "MQ teams"),
          scratch_(workspace.buffer("MQ decoding cells")) {
        blocks_.reserve(batch.blocks.size());
        for (const QuantisedBlock& block : batch.blocks) {
            blocks_.push_back(mq_block(block));
            size_classes_.push_back(size_class_of(block));
            has_ht_blocks_ |= may_be_ht(block);
            can_fault_ |= (block.style & block_style::segmentation_symbols) != 0;
        }
        block_table_ = device_.upload_table(blocks_);
        if (device_.is_host()) {
            passes_kernel_ =
                plane_kernel(device_, batch.index_type, "codec/mq/decode/decode_blocks.cl", "decode_blocks");
            return;
        }
        passes_kernel_ = {device_.programs().get("codec/mq/decode/decode_passes.cl"), "decode_passes"};
        join_kernel_ = plane_kernel(device_, batch.index_type, "codec/mq/decode/join_planes.cl", "join_planes");
    }

    void prepare(const CodedBlocks& coded) override {
        has_passes_ = false;
        list_jobs(coded);
        if (!device_.is_host()) {
            const std::uint64_t cells = form_teams(device_, workspace_.is_alone(), jobs_.rows, teams_.rows);
            busy_teams_ = teams_.rows.size();
            teams_.rows.insert(teams_.rows.end(), blank_teams_.begin(), blank_teams_.end());
            scratch_.reserve((cells + 1) * cell_state_bytes);
            teams_.stage();
        }
        jobs_.stage();
        runs_.stage();
    }

    void send(Queue& queue) override {
        jobs_.upload(queue);
        runs_.upload(queue);
        if (!device_.is_host()) teams_.upload(queue);
    }

    bool enqueue_first(Queue& queue, const Buffer& bytes) override {
        if (device_.is_host()) return false;
        device_.in_turn([&] { enqueue_passes(queue, bytes); });
        return true;
    }

    void enqueue(Queue& queue, const Buffer& bytes, const Buffer& indices, const Buffer& /*spare*/) override {
        if (device_.is_host()) {
            return queue.launch(
                "MQ passes", passes_kernel_, Launch(jobs_.rows.size(), 1).costing(cycles::of_mq_team),
                {tables_, block_table_, jobs_.buffer(), runs_.buffer(), bytes, indices, fault_.buffer()});
        }
        if (!has_passes_) enqueue_passes(queue, bytes);
        const std::size_t lanes = device_.team_size();
        queue.launch("join bit-planes", join_kernel_,
                     Launch(teams_.rows.size() * lanes, lanes).costing(cycles::of_block),
                     {block_table_, jobs_.buffer(), teams_.buffer(), scratch_.get(), indices});
    }

    void finish(Queue& queue) override {
        // First, since a transfer that waits for a long kernel holds up those of other queues.
        queue.finish();
        if (!can_fault_) return;
        if (const std::uint32_t fault = fault_.take(queue); fault != 0) {
            throw CorruptBlock(runs_.rows[fault - 1].offset, "has a wrong segmentation symbol");
        }
    }

private:
    void enqueue_passes(Queue& queue, const Buffer& bytes) {
        queue.launch("MQ passes", passes_kernel_, Launch(busy_teams_, device_.team_size()).costing(cycles::of_mq_team),
                     {tables_, block_table_, jobs_.buffer(), teams_.buffer(), runs_.buffer(), bytes, scratch_.get(),
                      fault_.buffer()});
        has_passes_ = true;
    }

    [[nodiscard]] bool is_own(const CodedBlocks& coded, std::uint32_t index) const {
        const std::uint8_t style = blocks_[index].style;
        if ((style & block_style::ht) == 0) return true;
        if ((style & block_style::mixed) == 0 || coded.blocks[index].is_ht) return false;
        // In a MIXED stream, passes without any bytes are HT's placeholders.
        for (std::uint32_t at = coded.blocks[index].first_segment; at != no_index; at = coded.segments[at].next) {
            if (coded.segments[at].length > 0) return true;
        }
        return false;
    }

    /// Most blocks of a lossy picture may have no passes, so on an OpenCL device each takes only a bit.
    void list_blank(std::uint32_t index) {
        if (device_.is_host()) return jobs_.rows.push_back({index, 0, 0, 0, 0, 0});
        if (blank_teams_.empty() || index - blank_teams_.back().first_job >= device_.team_size())
            blank_teams_.push_back({0, index, 0, 0, 0, 0});
        blank_teams_.back().blanks |= 1U << (index - blank_teams_.back().first_job);
    }

    void list_jobs(const CodedBlocks& coded) {
        jobs_.rows.clear();
        blank_teams_.clear();
        runs_.rows.resize(coded.segments.size());
        MqRun* const runs = runs_.rows.data();
        MqRun* next_run = runs;
        for (std::uint32_t index = 0, count = blocks_.size(); index < count; ++index) {
            if (has_ht_blocks_ && !is_own(coded, index)) continue;
            const CodedBlock& own = coded.blocks[index];
            if (own.first_segment == no_index) {
                list_blank(index);
                continue;
            }
            const MqBlock& block = blocks_[index];
            const auto first_run = static_cast<std::uint32_t>(next_run - runs);
            const std::uint16_t bytes = list_runs(coded, own, block.style, next_run);
            const auto passes = static_cast<std::uint8_t>(own.passes);
            const int lowest_plane =
                block.planes - own.zero_planes - 1 - static_cast<int>(plane_of_pass(own.passes - 1));
            if (lowest_plane < 0) {
                throw CorruptBlock(coded.segments[own.first_segment].offset,
                                   fmt::format("has passes below its band's {} bit-planes", block.planes));
            }
            jobs_.rows.emplace_back() = {index,  first_run,
                                         passes, static_cast<std::uint8_t>(lowest_plane),
                                         bytes,  rank_of(size_classes_[index], passes, bytes)};
        }
        runs_.rows.resize(next_run - runs);
    }

    /// Moves `next` past them, and returns their bytes, or as many as a job can tell.
    static std::uint16_t list_runs(const CodedBlocks& coded, const CodedBlock& block, std::uint8_t style,
                                   MqRun*& next) {
        std::uint64_t bytes = 0;
        const auto add = [&](const Segment& part) {
            *next++ = {part.offset, part.length, 0, static_cast<std::uint8_t>(block.passes)};
            bytes += part.length;
        };
        if (block.first_segment == block.last_segment) {
            add(coded.segments[block.first_segment]);
            return std::min<std::uint64_t>(bytes, UINT16_MAX);
        }
        std::uint32_t passes = 0;
        MqRun* first_of_segment = next;
        for (std::uint32_t at = block.first_segment; at != no_index; at = coded.segments[at].next) {
            const Segment& part = coded.segments[at];
            if (part.length > 0 || next == first_of_segment) add(part);
            passes += part.passes;
            if (part.next != no_index && !is_terminated_pass(style, passes - 1)) continue;
            for (; first_of_segment != next; ++first_of_segment) {
                first_of_segment->runs_after = static_cast<std::uint8_t>(next - 1 - first_of_segment);
                first_of_segment->end_pass = static_cast<std::uint8_t>(passes);
            }
        }
        return std::min<std::uint64_t>(bytes, UINT16_MAX);
    }

    const Workspace& workspace_;
    DeviceState& device_;
    std::vector<MqBlock> blocks_;
    std::vector<std::uint8_t> size_classes_;
    const FaultFlag& fault_;
    bool has_ht_blocks_ = false;
    bool can_fault_ = false;
    /// Whether the passes of the prepared blocks have been queued.
    bool has_passes_ = false;
    Buffer tables_;
    Buffer block_table_;
    KernelName passes_kernel_;
    KernelName join_kernel_;
    FrameList<MqDecodeJob> jobs_;
    FrameList<MqRun> runs_;
    FrameList<MqTeam> teams_;
    std::vector<MqTeam> blank_teams_;
    /// Those with passes, which come first.
    std::size_t busy_teams_ = 0;
    ScratchBuffer& scratch_;
};

}  // namespace

std::unique_ptr<BlockDecoder> make_mq_decoder(Workspace& workspace, const BlockBatch& batch) {
    return std::make_unique<MqBlockDecoder>(workspace, batch);
}

std::uint64_t mq_decoder_scratch_bytes(const QuantisedBlock& block) {
    return most_scratch(block) * cell_state_bytes + sizeof(MqBlock) + sizeof(MqDecodeJob) + sizeof(MqTeam) +
           3 * sizeof(MqRun) * block.planes;
}

}  // namespace pelwave::detail
