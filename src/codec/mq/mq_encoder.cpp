#include "codec/mq/mq_coder.hpp"
#include "codec/mq/schedule.hpp"
#include "codec/mq/tables.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

static_assert(sizeof(PassEnd) == sizeof(MqPassEnd));

int passes_of(int planes) {
    return std::max(3 * planes - 2, 0);
}

/// The plain bits and signs, and the terminations. Only noise needs more, and is then coded again with what it needs.
std::uint32_t usual_capacity(const QuantisedBlock& block, int coded_planes) {
    return std::uint32_t{block.width} * block.height * (coded_planes + 1) / 8 + 4 * passes_of(coded_planes);
}

/// One more plane marks the samples that a significance pass found.
std::uint32_t encoder_cells(const QuantisedBlock& block) {
    return scratch_cells(block, block.planes + 1);
}

/// The host deals the blocks to lanes between the two kernels, once it knows their planes.
class MqBlockEncoder final : public MqEncoder {
public:
    MqBlockEncoder(Workspace& workspace, const BlockBatch& batch, bool measures)
        : device_(workspace.device()),
          blocks_(batch.blocks),
          measures_(measures),
          tables_(mq_tables(device_)),
          split_kernel_(plane_kernel(device_, batch.index_type, "codec/mq/split_planes.cl", "split_planes")),
          passes_kernel_{device_.programs().get("codec/mq/encode_passes.cl"), "encode_passes"},
          scratch_(workspace.buffer("MQ encoding cells")),
          summaries_(workspace.buffer("MQ summaries")),
          host_summaries_(workspace.pinned("MQ summaries")),
          jobs_(workspace, "MQ encoding jobs"),
          first_jobs_(workspace, "MQ first jobs"),
          bytes_(workspace.buffer("coded blocks")),
          marks_(workspace.buffer("MQ pass marks")),
          ends_(workspace.buffer("MQ pass ends")),
          host_ends_(workspace.pinned("MQ pass ends")) {
        if (measures) measure_kernel_ = {device_.programs().get("codec/mq/measure_passes.cl"), "measure_passes"};
        if (blocks_.empty()) return;
        for (const QuantisedBlock& block : blocks_) {
            places_.push_back(mq_block(block, cells_));
            cells_ += encoder_cells(block);
        }
        place_table_ = device_.upload_table(places_);
    }

    void drop_planes(std::span<const std::uint8_t> planes) override {
        for (std::size_t block = 0; block < blocks_.size(); ++block)
            blocks_[block].dropped_planes = places_[block].dropped_planes = planes[block];
        if (!blocks_.empty()) place_table_ = device_.upload_table(places_);
    }

    void enqueue(Queue& queue, const Buffer& indices) override {
        if (blocks_.empty()) return;
        const Buffer& scratch = scratch_.reserve(cells_ * cell_state_bytes);
        const Buffer& summaries = summaries_.reserve(summary_bytes());
        std::uint8_t* const host_summaries = host_summaries_.reserve(summary_bytes()).data();
        device_.in_turn([&] {
            queue.launch("split into bit-planes", split_kernel_,
                         Launch(blocks_.size(), device_.team_size()).costing(cycles::of_block),
                         {place_table_, indices, scratch, summaries});
            queue.read("read lengths", summaries, host_summaries, Rows::run(summary_bytes()));
        });
    }

    const CodedBlocks& collect(Queue& queue) override {
        code_blocks(queue);
        queue.on_host("list segments (host)", [&] { list_segments(); });
        return coded_;
    }

    const MeasuredBlocks& collect_passes(Queue& queue) override {
        code_blocks(queue);
        queue.on_host("list segments (host)", [&] { measured_.ends.assign(ends(), ends() + end_count_); });
        return measured_;
    }

    [[nodiscard]] const Buffer& bytes() const override { return bytes_.get(); }

private:
    [[nodiscard]] std::size_t summary_bytes() const { return blocks_.size() * sizeof(MqSummary); }
    [[nodiscard]] const PassEnd* ends() const { return reinterpret_cast<const PassEnd*>(host_ends_.get().data()); }

    void code_blocks(Queue& queue) {
        queue.finish();
        queue.on_host("order blocks (host)", [&] { list_jobs(); });
        run_jobs(queue);
        bool overflowed = false;
        for (MqEncodeJob& job : jobs_.rows) {
            const std::uint32_t length = ends()[job.first_end + job.passes - 1].length;
            overflowed |= length > job.room;
            job.room = length;
        }
        if (overflowed) run_jobs(queue);
    }

    void list_jobs() {
        const auto* summaries = reinterpret_cast<const MqSummary*>(host_summaries_.get().data());
        measured_.blocks.assign(blocks_.size(), {});
        work_.clear();
        end_count_ = 0;
        for (std::uint32_t index = 0; index < blocks_.size(); ++index) {
            const QuantisedBlock& block = blocks_[index];
            const auto planes = static_cast<int>(summaries[index].planes);
            if (planes > block.planes) {
                fail(ErrorKind::argument, "a code-block holds a magnitude of more than its {} bit-planes",
                     block.planes);
            }
            const auto passes = static_cast<std::uint16_t>(passes_of(planes - block.dropped_planes));
            if (passes == 0) continue;
            measured_.blocks[index] = {0, end_count_, passes, static_cast<std::uint16_t>(block.planes - planes)};
            end_count_ += passes;
            work_.push_back(
                {index, passes, std::uint32_t{block.width} * block.height, 3 * summaries[index].cell_planes / 2});
        }
        first_jobs_.rows = deal_to_lanes(device_, work_);
        jobs_.rows.clear();
        for (const BlockWork& entry : work_) {
            const QuantisedBlock& block = blocks_[entry.block];
            const auto planes = static_cast<std::uint8_t>(summaries[entry.block].planes);
            jobs_.rows.push_back({places_[entry.block], 0, usual_capacity(block, planes - block.dropped_planes),
                                  measured_.blocks[entry.block].first_end, static_cast<std::uint8_t>(entry.passes),
                                  planes});
        }
    }

    void run_jobs(Queue& queue) {
        std::uint64_t room = 0;
        for (std::size_t job = 0; job < work_.size(); ++job) {
            measured_.blocks[work_[job].block].offset = jobs_.rows[job].bytes = room;
            room += jobs_.rows[job].room;
        }
        bytes_.reserve(room + coded_bytes_slack);
        if (work_.empty()) return;
        ends_.reserve(end_count_ * sizeof(PassEnd));
        host_ends_.reserve(end_count_ * sizeof(PassEnd));
        marks_.reserve((measures_ ? end_count_ : 1) * sizeof(MqPassMark));
        jobs_.stage();
        first_jobs_.stage();
        queue.finish_after([&] { device_.in_turn([&] { enqueue_jobs(queue); }); });
        // Only now, since a transfer that waits for a long kernel holds up those of other queues.
        queue.read("read lengths", ends_.get(), host_ends_.get().data(), Rows::run(end_count_ * sizeof(PassEnd)));
        queue.finish();
    }

    void enqueue_jobs(Queue& queue) {
        jobs_.upload(queue);
        first_jobs_.upload(queue);
        queue.launch("MQ passes", passes_kernel_,
                     Launch(first_jobs_.rows.size() - 1, device_.team_size()).costing(cycles::of_mq_team),
                     {tables_, jobs_.buffer(), first_jobs_.buffer(), std::uint32_t{measures_}, scratch_.get(),
                      bytes_.get(), ends_.get(), marks_.get()});
        if (measures_) {
            queue.launch("measure passes", measure_kernel_,
                         Launch(work_.size(), device_.team_size()).costing(4 * cycles::of_block),
                         {jobs_.buffer(), scratch_.get(), bytes_.get(), marks_.get(), ends_.get()});
        }
    }

    void list_segments() {
        coded_.reset(blocks_.size());
        for (std::uint32_t index = 0; index < blocks_.size(); ++index) {
            const BlockPasses& block = measured_.blocks[index];
            CodedBlock& coded = coded_.blocks[index];
            coded.zero_planes = block.zero_planes;
            std::uint32_t start = 0;
            for (int pass = 0; pass < block.passes; ++pass) {
                if (pass + 1 < block.passes && !is_terminated_pass(blocks_[index].style, pass)) continue;
                const std::uint32_t end = ends()[block.first_end + pass].length;
                coded_.append(index, block.offset + start, end - start, pass + 1 - coded.passes, 0);
                start = end;
            }
        }
    }

    DeviceState& device_;
    std::vector<QuantisedBlock> blocks_;
    bool measures_;
    Buffer tables_;
    KernelName split_kernel_;
    KernelName passes_kernel_;
    KernelName measure_kernel_;
    std::vector<MqBlock> places_;
    Buffer place_table_;
    std::uint64_t cells_ = 0;
    ScratchBuffer& scratch_;
    ScratchBuffer& summaries_;
    ScratchPinned& host_summaries_;
    std::vector<BlockWork> work_;
    FrameList<MqEncodeJob> jobs_;
    FrameList<std::uint32_t> first_jobs_;
    std::uint32_t end_count_ = 0;
    ScratchBuffer& bytes_;
    ScratchBuffer& marks_;
    ScratchBuffer& ends_;
    ScratchPinned& host_ends_;
    MeasuredBlocks measured_;
    CodedBlocks coded_;
};

}  // namespace

std::unique_ptr<MqEncoder> make_mq_encoder(Workspace& workspace, const BlockBatch& batch, bool measures_passes) {
    return std::make_unique<MqBlockEncoder>(workspace, batch, measures_passes);
}

std::uint64_t mq_encoder_scratch_bytes(const QuantisedBlock& block, SampleType /*index_type*/) {
    const int coded_planes = block.planes - block.dropped_planes;
    return encoder_cells(block) * cell_state_bytes + usual_capacity(block, coded_planes) * 5 / 4 +
           passes_of(coded_planes) * (sizeof(MqPassEnd) + sizeof(MqPassMark)) + sizeof(MqBlock) + sizeof(MqSummary) +
           sizeof(MqEncodeJob) + sizeof(std::uint32_t);
}

}  // namespace pelwave::detail
