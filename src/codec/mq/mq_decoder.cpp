#include "codec/corrupt_block.hpp"
#include "codec/mq/mq_coder.hpp"
#include "codec/mq/schedule.hpp"
#include "codec/mq/tables.hpp"
#include "device/fault_flag.hpp"

namespace pelwave::detail {

namespace {

class MqDecoder final : public BlockDecoder {
public:
    MqDecoder(Workspace& workspace, const BlockBatch& batch)
        : device_(workspace.device()),
          blocks_(batch.blocks),
          fault_(workspace.fault_flag("MQ")),
          can_fault_(std::ranges::any_of(
              blocks_,
              [](const QuantisedBlock& block) { return (block.style & block_style::segmentation_symbols) != 0; })),
          tables_(mq_tables(device_)),
          jobs_(workspace, "MQ decoding jobs"),
          runs_(workspace, "MQ runs"),
          first_jobs_(workspace, "MQ first jobs"),
          scratch_(workspace.buffer("MQ decoding cells")) {
        if (device_.is_host()) {
            passes_kernel_ = plane_kernel(device_, batch.index_type, "codec/mq/decode_blocks.cl", "decode_blocks");
            return;
        }
        passes_kernel_ = {device_.programs().get("codec/mq/decode_passes.cl"), "decode_passes"};
        join_kernel_ = plane_kernel(device_, batch.index_type, "codec/mq/join_planes.cl", "join_planes");
    }

    void prepare(const CodedBlocks& coded) override {
        order_blocks(coded);
        jobs_.rows.clear();
        runs_.rows.clear();
        std::uint64_t cells = 0;
        for (const BlockWork& entry : work_) {
            const QuantisedBlock& block = blocks_[entry.block];
            MqDecodeJob& job = jobs_.rows.emplace_back(MqDecodeJob{mq_block(block, cells), 0, 0, 0});
            if (entry.passes == 0) continue;
            list_runs(coded, entry, job);
            if (!device_.is_host()) cells += scratch_cells(block, plane_of_pass(job.passes - 1) + 1);
        }
        jobs_.stage();
        runs_.stage();
        first_jobs_.stage();
        scratch_.reserve((cells + 1) * cell_state_bytes);
    }

    void send(Queue& queue) override {
        jobs_.upload(queue);
        runs_.upload(queue);
        first_jobs_.upload(queue);
    }

    void enqueue(Queue& queue, const Buffer& bytes, const Buffer& indices) override {
        if (device_.is_host()) {
            return queue.launch("MQ passes", passes_kernel_, Launch(jobs_.rows.size(), 1).costing(cycles::of_mq_team),
                                {tables_, jobs_.buffer(), runs_.buffer(), bytes, indices, fault_.buffer()});
        }
        queue.launch(
            "MQ passes", passes_kernel_,
            Launch(first_jobs_.rows.size() - 1, device_.team_size()).costing(cycles::of_mq_team),
            {tables_, jobs_.buffer(), first_jobs_.buffer(), runs_.buffer(), bytes, scratch_.get(), fault_.buffer()});
        queue.launch("join bit-planes", join_kernel_,
                     Launch(jobs_.rows.size(), device_.team_size()).costing(cycles::of_block),
                     {jobs_.buffer(), scratch_.get(), indices});
    }

    void finish(Queue& queue) override {
        // First, since a transfer that waits for a long kernel holds up those of other queues.
        queue.finish();
        if (!can_fault_) return;
        if (const std::uint32_t fault = fault_.take(queue); fault != 0) {
            throw CorruptBlock(runs_.rows[jobs_.rows[fault - 1].first_run].offset, "has a wrong segmentation symbol");
        }
    }

private:
    void order_blocks(const CodedBlocks& coded) {
        work_.clear();
        for (std::uint32_t index = 0; index < blocks_.size(); ++index) {
            if (!may_be_mq(blocks_[index])) continue;
            BlockWork entry{.block = index, .samples = std::uint32_t{blocks_[index].width} * blocks_[index].height};
            for (std::uint32_t at = coded.blocks[index].first_segment; at != no_index; at = coded.segments[at].next) {
                entry.bytes += std::min(coded.segments[at].length, 0xFFFFU);
                entry.passes += coded.segments[at].passes;
            }
            // In a MIXED stream, passes without any bytes are HT's placeholders.
            if (may_be_ht(blocks_[index]) && (coded.blocks[index].is_ht || entry.bytes == 0)) continue;
            work_.push_back(entry);
        }
        first_jobs_.rows = deal_to_lanes(device_, work_);
    }

    void list_runs(const CodedBlocks& coded, const BlockWork& entry, MqDecodeJob& job) {
        const CodedBlock& block = coded.blocks[entry.block];
        const int planes = blocks_[entry.block].planes;
        const int lowest_plane = planes - block.zero_planes - 1 - static_cast<int>(plane_of_pass(entry.passes - 1));
        if (lowest_plane < 0) {
            throw CorruptBlock(coded.segments[block.first_segment].offset,
                               fmt::format("has passes below its band's {} bit-planes", planes));
        }
        std::vector<MqRun>& runs = runs_.rows;
        job.first_run = static_cast<std::uint32_t>(runs.size());
        job.lowest_plane = static_cast<std::uint8_t>(lowest_plane);
        std::size_t first_of_codeword = runs.size();
        for (std::uint32_t at = block.first_segment; at != no_index; at = coded.segments[at].next) {
            const Segment& segment = coded.segments[at];
            if (segment.length > 0 || runs.size() == first_of_codeword)
                runs.push_back({segment.offset, segment.length, 0, 0});
            job.passes = static_cast<std::uint8_t>(job.passes + segment.passes);
            if (segment.next != no_index && !is_terminated_pass(job.block.style, job.passes - 1U)) continue;
            for (; first_of_codeword < runs.size(); ++first_of_codeword) {
                runs[first_of_codeword].runs_after = static_cast<std::uint8_t>(runs.size() - 1 - first_of_codeword);
                runs[first_of_codeword].end_pass = job.passes;
            }
        }
    }

    DeviceState& device_;
    std::vector<QuantisedBlock> blocks_;
    const FaultFlag& fault_;
    bool can_fault_;
    Buffer tables_;
    KernelName passes_kernel_;
    KernelName join_kernel_;
    std::vector<BlockWork> work_;
    FrameList<MqDecodeJob> jobs_;
    FrameList<MqRun> runs_;
    FrameList<std::uint32_t> first_jobs_;
    ScratchBuffer& scratch_;
};

}  // namespace

std::unique_ptr<BlockDecoder> make_mq_decoder(Workspace& workspace, const BlockBatch& batch) {
    return std::make_unique<MqDecoder>(workspace, batch);
}

std::uint64_t mq_decoder_scratch_bytes(const QuantisedBlock& block) {
    return scratch_cells(block, block.planes) * cell_state_bytes + sizeof(MqDecodeJob) + sizeof(std::uint32_t) +
           3 * sizeof(MqRun) * block.planes;
}

}  // namespace pelwave::detail
