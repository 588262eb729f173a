#include "codec/corrupt_block.hpp"
#include "codec/ht/ht_coder.hpp"
#include "codec/ht/job_order.hpp"
#include "codec/ht/tables.hpp"
#include "device/fault_flag.hpp"

namespace pelwave::detail {

namespace {

constexpr std::size_t quads_group_size = 64;
constexpr int span_width = 64;
constexpr std::size_t record_group_bytes = 16;
constexpr std::size_t cleanup_entry_bytes = sizeof(HtCleanup) + sizeof(std::uint32_t);
constexpr std::uint32_t longest_cleanup = 65534;
constexpr std::uint32_t longest_refinement = 2046;

std::uint64_t record_groups(const QuantisedBlock& block) {
    return divide_up<std::uint64_t>(block.width, 16) * divide_up<std::uint64_t>(block.height, 2);
}

struct KeptHtDecodeTables {
    explicit KeptHtDecodeTables(DeviceState& device) : buffer(device.upload_table(ht_decode_tables())) {}
    Buffer buffer;
};

int last_pass(const Segment& segment) {
    return segment.first_pass + segment.passes - 1;
}

/// The last cleanup segment that has bytes: earlier passes are placeholders, or sets that it supersedes.
const Segment* last_cleanup(const CodedBlocks& coded, const CodedBlock& block) {
    // Nearly every block has only its cleanup pass.
    if (block.passes == 1)
        return coded.segments[block.first_segment].length > 0 ? &coded.segments[block.first_segment] : nullptr;
    const Segment* found = nullptr;
    for (std::uint32_t index = block.first_segment; index != no_index; index = coded.segments[index].next) {
        const Segment& segment = coded.segments[index];
        if (segment.length > 0 && last_pass(segment) % 3 == 0) found = &segment;
    }
    return found;
}

/// The SigProp and MagRef passes that follow a cleanup segment.
HtRefinement refinement_after(const CodedBlocks& coded, const Segment& cleanup) {
    HtRefinement refinement{};
    std::uint32_t index = cleanup.next;
    for (std::size_t part = 0; index != no_index && last_pass(coded.segments[index]) <= last_pass(cleanup) + 2;
         ++part) {
        const Segment& segment = coded.segments[index];
        refinement.offsets[part] = segment.offset;
        refinement.lengths[part] = segment.length;
        refinement.has_magref = last_pass(segment) % 3 == 2 ? 1 : 0;
        index = segment.next;
    }
    return refinement;
}

class HtDecoder final : public BlockDecoder {
public:
    HtDecoder(Workspace& workspace, const BlockBatch& batch)
        : device_(workspace.device()),
          batch_(batch),
          order_(
              device_, batch, [](const QuantisedBlock& block) { return block.width <= team_block_width; }, may_be_ht),
          fault_(workspace.fault_flag("HT")),
          cleanups_(workspace.buffer("HT cleanups")),
          host_cleanups_(workspace.pinned("HT cleanups")),
          refinements_(workspace.buffer("HT refinements")) {
        std::vector<HtDecodeJob> jobs;
        jobs.reserve(order_.size());
        std::uint64_t groups = 0;
        int spans = 1;
        for (const std::uint32_t index : order_.blocks) {
            const QuantisedBlock& block = batch.blocks[index];
            jobs.push_back({block.offset, groups, block.row_step, block.width, block.height, block.half_steps});
            if (jobs.size() <= order_.team_jobs) spans = std::max(spans, divide_up<int>(block.width, span_width));
            groups += record_groups(block);
        }
        tables_ = device_.kept<KeptHtDecodeTables>().buffer;
        job_table_ = device_.upload_table(jobs);
        if (device_.is_host()) {
            solo_kernel_ = ht_kernel(device_, batch.index_type, "decode_solo.cl", "decode_cleanups");
            return;
        }
        record_bytes_ = groups * record_group_bytes;
        quads_ = device_.sized_kernel("codec/ht/decode_quads.cl", "decode_quads", ht_defines(device_, batch.index_type),
                                      quads_group_size);
        if (order_.team_jobs > 0) {
            team_kernel_ =
                ht_kernel(device_, batch.index_type, "decode_team.cl", "decode_team", fmt::format("-DSPANS={}", spans));
        }
        if (order_.solo_jobs() > 0)
            solo_kernel_ = ht_kernel(device_, batch.index_type, "decode_solo.cl", "decode_solo");
    }

    void prepare(const CodedBlocks& coded) override {
        cleanups_.reserve(cleanup_bytes());
        host_cleanups_.reserve(cleanup_bytes());
        host_refinements_.clear();
        HtCleanup* const cleanups = host_cleanups();
        auto* const busy_jobs = reinterpret_cast<std::uint32_t*>(cleanups + order_.size());
        std::uint32_t busy_count = 0;
        for (std::uint32_t job = 0, count = order_.size(); job < count; ++job) {
            const CodedBlock& block = coded.blocks[order_.blocks[job]];
            const bool is_mq = !block.is_ht && may_be_mq(batch_.blocks[order_.blocks[job]]);
            const Segment* cleanup = is_mq ? nullptr : last_cleanup(coded, block);
            cleanups[job] = cleanup != nullptr ? list_set(coded, job, block, *cleanup) : HtCleanup{};
            busy_jobs[busy_count] = job;
            busy_count += cleanup != nullptr ? 1 : 0;
        }
        busy_count_ = busy_count;
        if (host_refinements_.empty()) return;
        refinements_.reserve(std::span(host_refinements_).size_bytes());
        refine_kernel_ = ht_kernel(device_, batch_.index_type, "refine.cl", "refine");
    }

    void send(Queue& queue) override {
        queue.write("upload segment list", host_cleanups_.get().data(), cleanups_.get(), Rows::run(cleanup_bytes()));
        queue.write("upload segment list", host_refinements_.data(), refinements_.get(),
                    Rows::run(std::span(host_refinements_).size_bytes()));
    }

    [[nodiscard]] std::size_t spare_bytes() const override { return record_bytes_; }

    void enqueue(Queue& queue, const Buffer& bytes, const Buffer& indices, const Buffer& spare) override {
        if (device_.is_host()) {
            queue.launch("cleanup passes", solo_kernel_, order_.solo_launch(),
                         {tables_, job_table_, cleanups_.get(), bytes, indices, fault_.buffer()});
        } else {
            enqueue_halves(queue, bytes, indices, spare);
        }
        if (host_refinements_.empty()) return;
        queue.launch("SigProp and MagRef", refine_kernel_,
                     Launch(host_refinements_.size(), 1).costing(cycles::of_solo_block),
                     {job_table_, cleanups_.get(), refinements_.get(), bytes, indices});
    }

    void finish(Queue& queue) override {
        if (const std::uint32_t fault = fault_.take(queue); fault != 0) {
            throw CorruptBlock(host_cleanups()[fault - 1].offset, "is not valid HT data");
        }
    }

private:
    void enqueue_halves(Queue& queue, const Buffer& bytes, const Buffer& indices, const Buffer& records) {
        const Launch quads(divide_up<std::size_t>(busy_count_, quads_.group_size), quads_.group_size);
        queue.launch(
            "MEL and VLC", quads_.kernel, quads.costing(quads_.group_size * cycles::of_block),
            {tables_, job_table_, order_.size(), busy_count_, cleanups_.get(), bytes, records, fault_.buffer()});
        queue.launch("MagSgn", team_kernel_, order_.team_launch(device_),
                     {job_table_, 0U, cleanups_.get(), bytes, records, indices, fault_.buffer()});
        queue.launch("MagSgn", solo_kernel_, order_.solo_launch(),
                     {job_table_, order_.team_jobs, cleanups_.get(), bytes, records, indices, fault_.buffer()});
    }

    /// The cleanups are followed by the numbers of the jobs that have one.
    [[nodiscard]] std::size_t cleanup_bytes() const { return order_.size() * cleanup_entry_bytes; }
    [[nodiscard]] HtCleanup* host_cleanups() const { return reinterpret_cast<HtCleanup*>(host_cleanups_.get().data()); }

    /// Returns its length.
    std::uint64_t list_refinement(const CodedBlocks& coded, std::uint32_t job, const Segment& cleanup) {
        HtRefinement refinement = refinement_after(coded, cleanup);
        refinement.job = job;
        refinement.causal = (batch_.blocks[order_.blocks[job]].style & block_style::causal) != 0 ? 1 : 0;
        const std::uint64_t length = std::uint64_t{refinement.lengths[0]} + refinement.lengths[1];
        if (length > 0) host_refinements_.push_back(refinement);
        return length;
    }

    HtCleanup list_set(const CodedBlocks& coded, std::uint32_t job, const CodedBlock& block, const Segment& cleanup) {
        const QuantisedBlock& quantised = batch_.blocks[order_.blocks[job]];
        const int skipped_planes = block.zero_planes + last_pass(cleanup) / 3;
        const int plane = quantised.planes - 1 - skipped_planes;
        const std::uint64_t refinement_length = cleanup.next == no_index ? 0 : list_refinement(coded, job, cleanup);
        if (plane < (refinement_length > 0 ? 1 : 0)) {
            throw CorruptBlock(cleanup.offset,
                               fmt::format("has passes below its band's {} bit-planes", quantised.planes));
        }
        if (cleanup.length < 2 || cleanup.length > longest_cleanup || refinement_length > longest_refinement) {
            throw CorruptBlock(cleanup.offset,
                               fmt::format("has segments of {} and {} bytes", cleanup.length, refinement_length));
        }
        return {cleanup.offset, cleanup.length, static_cast<std::uint8_t>(plane),
                static_cast<std::uint8_t>(skipped_planes + 2)};
    }

    DeviceState& device_;
    BlockBatch batch_;
    JobOrder order_;
    const FaultFlag& fault_;
    DeviceState::SizedKernel quads_{};
    KernelName team_kernel_;
    KernelName solo_kernel_;
    KernelName refine_kernel_;
    Buffer tables_;
    Buffer job_table_;
    std::uint32_t busy_count_ = 0;
    std::size_t record_bytes_ = 0;
    ScratchBuffer& cleanups_;
    ScratchPinned& host_cleanups_;
    ScratchBuffer& refinements_;
    std::vector<HtRefinement> host_refinements_;
};

}  // namespace

std::unique_ptr<BlockDecoder> make_ht_decoder(Workspace& workspace, const BlockBatch& batch) {
    return std::make_unique<HtDecoder>(workspace, batch);
}

std::uint64_t ht_decoder_scratch_bytes() {
    return sizeof(HtDecodeJob) + cleanup_entry_bytes + sizeof(HtRefinement);
}

std::uint64_t ht_record_bytes(const QuantisedBlock& block) {
    return record_groups(block) * record_group_bytes;
}

}  // namespace pelwave::detail
