#include <algorithm>

#include "codec/mq/mq_coder.hpp"
#include "codec/mq/tables.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

static_assert(sizeof(PassEnd) == sizeof(MqPassEnd));

std::uint32_t samples_in(const MqBlock& block) {
    return std::uint32_t{block.width} * block.height;
}

std::uint32_t most_coded_planes(const MqBlock& block) {
    return coded_planes(&block, block.planes);
}

/// The bit-planes; or the plain bits and signs, and the terminations. Only noise needs more, and is then coded again.
std::uint32_t usual_capacity(const MqBlock& block) {
    const std::uint32_t planes = most_coded_planes(block);
    return std::max(4 * words_along(block.width) * stripes_of(block.height) * block.planes,
                    samples_in(block) * (planes + 1) / 8 + 4 * passes_of_planes(planes));
}

/// A photograph leaves the top five planes nearly empty.
std::uint32_t usual_chunks(const MqBlock& block) {
    const std::uint32_t planes = most_coded_planes(block);
    return samples_in(block) * (std::max(planes, 6U) - 5) * 4 / 5 / symbols_in_chunk + 4 * planes;
}

std::size_t model_bytes(const MqBlock& block) {
    return std::size_t{symbols_in_chunk} * most_chunks_of_plane(block.width, block.height) +
           sizeof(std::uint32_t) * model_bitmaps * bordered_size(words_along(block.width), stripes_of(block.height));
}

/// The host has no part between the kernels. It guesses how many symbols and bytes there will be, and if that was too
/// few, runs them again with the counts that they found.
class MqBlockEncoder final : public MqEncoder {
public:
    MqBlockEncoder(Workspace& workspace, const BlockBatch& batch, bool measures)
        : device_(workspace.device()),
          measures_(measures),
          reads_ends_(measures),
          tables_(mq_tables(device_)),
          bytes_(workspace.buffer("coded blocks")),
          pool_(workspace.buffer("MQ symbols")),
          used_chunks_(workspace.buffer("MQ symbol count")),
          marks_(workspace.buffer("MQ pass marks")),
          results_(workspace.buffer("MQ results")),
          ends_(workspace.buffer("MQ pass ends")),
          host_results_(workspace.pinned("MQ results")),
          host_ends_(workspace.pinned("MQ pass ends")) {
        if (is_solo()) {
            code_kernel_ = plane_kernel(device_, batch.index_type, "codec/mq/encode/encode_blocks.cl", "encode_blocks");
        } else {
            model_kernel_ = plane_kernel(device_, batch.index_type, "codec/mq/encode/model_blocks.cl", "model_blocks");
            code_kernel_ = {device_.programs().get("codec/mq/encode/encode_block_symbols.cl"), "encode_block_symbols"};
        }
        jobs_.reserve(batch.blocks.size());
        for (const QuantisedBlock& block : batch.blocks) {
            jobs_.push_back({mq_block(block), 0, 0, 0});
            reads_ends_ |= has_terminations(block.style);
            model_bytes_ = std::max(model_bytes_, model_bytes(jobs_.back().block));
        }
        plan_jobs();
    }

    void drop_planes(std::span<const std::uint8_t> planes) override {
        for (std::size_t block = 0; block < jobs_.size(); ++block) jobs_[block].block.dropped_planes = planes[block];
        plan_jobs();
    }

    void enqueue(Queue& queue, const Buffer& indices) override {
        indices_ = indices;
        launch(queue);
    }

    void consume(Queue& queue, const Buffer& indices) override {
        indices_ = indices;
        if (is_solo() || jobs_.empty()) {
            launch(queue);
            return finish(queue);
        }
        do {
            reserve();
            device_.in_turn([&] { launch_modelling(queue); });
            read_results(queue, false);
        } while (!fit_pool());
        indices_.reset();
        launch(queue);
    }

    const CodedBlocks& collect(Queue& queue) override {
        finish(queue);
        queue.on_host("list segments (host)", [&] { list_segments(); });
        return coded_;
    }

    const MeasuredBlocks& collect_passes(Queue& queue) override {
        finish(queue);
        queue.on_host("list segments (host)", [&] { list_passes(); });
        return measured_;
    }

    [[nodiscard]] const Buffer& bytes() const override { return bytes_.get(); }

private:
    [[nodiscard]] bool is_solo() const { return device_.team_size() == 1; }
    [[nodiscard]] std::size_t result_bytes() const { return jobs_.size() * sizeof(MqEncoded); }
    [[nodiscard]] std::size_t end_bytes() const { return (reads_ends_ ? end_count_ + 1 : 1) * sizeof(PassEnd); }
    [[nodiscard]] const MqEncoded& result_of(std::size_t block) const {
        return reinterpret_cast<const MqEncoded*>(host_results_.get().data())[block];
    }
    [[nodiscard]] const PassEnd* ends_of(const MqEncodeJob& job) const {
        return reinterpret_cast<const PassEnd*>(host_ends_.get().data()) + job.first_end;
    }
    /// It follows the results on the host.
    [[nodiscard]] std::uint32_t& used_chunks() const {
        return *reinterpret_cast<std::uint32_t*>(host_results_.get().data() + result_bytes());
    }

    void plan_jobs() {
        std::uint64_t most_chunks = 0, chunks = 0;
        end_count_ = 0;
        for (MqEncodeJob& job : jobs_) {
            const MqBlock& block = job.block;
            job.capacity = usual_capacity(block);
            job.first_end = std::exchange(end_count_, end_count_ + passes_of_planes(most_coded_planes(block)));
            most_chunks +=
                std::uint64_t{most_coded_planes(block)} * (most_chunks_of_plane(block.width, block.height) + 1);
            chunks += usual_chunks(block);
        }
        if (!is_solo() && most_chunks > UINT32_MAX)
            fail(ErrorKind::memory, "{} code-blocks may have more symbols than one launch can count", jobs_.size());
        if (pool_chunks_ == 0) pool_chunks_ = std::min(chunks, most_chunks);
        place_buffers();
    }

    void place_buffers() {
        buffer_bytes_ = 0;
        for (MqEncodeJob& job : jobs_) {
            job.buffer = std::exchange(buffer_bytes_, buffer_bytes_ + round_up<std::uint64_t>(job.capacity, 4));
        }
        if (!jobs_.empty()) job_table_ = device_.upload_table(jobs_);
    }

    void reserve() {
        bytes_.reserve(buffer_bytes_ + coded_bytes_slack);
        results_.reserve(result_bytes());
        ends_.reserve(end_bytes());
        marks_.reserve((measures_ ? end_count_ + 1 : 1) * sizeof(MqPassMark));
        if (is_solo()) return;
        const Buffer& pool = pool_.reserve((std::size_t{pool_chunks_} + 1) * symbols_in_chunk);
        pool_capacity_ = std::min<std::size_t>(pool->bytes / symbols_in_chunk, UINT32_MAX);
        used_chunks_.reserve(sizeof(std::uint32_t));
    }

    /// Without the indices, it codes the symbols that are in the pool.
    void launch(Queue& queue) {
        if (indices_) {
            reserve();
        } else {
            bytes_.reserve(buffer_bytes_ + coded_bytes_slack);
        }
        if (jobs_.empty()) return;
        const std::uint32_t measures = measures_ ? 1 : 0, job_count = jobs_.size();
        const Launch teams =
            Launch(divide_up(jobs_.size(), device_.team_size()), device_.team_size()).costing(cycles::of_mq_team);
        device_.in_turn([&] {
            if (is_solo()) {
                return queue.launch(
                    "MQ passes", code_kernel_, teams,
                    {tables_, job_table_, indices_, measures, bytes_.get(), results_.get(), ends_.get(), marks_.get()});
            }
            if (indices_) launch_modelling(queue);
            queue.launch("MQ encoding", code_kernel_, teams,
                         {tables_, job_table_, job_count, measures, pool_.get(), pool_capacity_, used_chunks_.get(),
                          bytes_.get(), results_.get(), ends_.get(), marks_.get()});
        });
    }

    void launch_modelling(Queue& queue) {
        const std::uint32_t measures = measures_ ? 1 : 0;
        queue.zero("context modelling", used_chunks_.get(), sizeof(std::uint32_t));
        queue.launch("context modelling", model_kernel_,
                     Launch(jobs_.size(), device_.team_size()).costing(8 * cycles::of_block),
                     {job_table_, indices_, measures, bytes_.get(), pool_.get(), pool_capacity_, used_chunks_.get(),
                      results_.get(), ends_.get(), KernelArgument(nullptr, model_bytes_)});
    }

    /// What the kernels that have run tell: the modelling while there are indices, and the coding if `is_coded`.
    void read_results(Queue& queue, bool is_coded = true) {
        // First, since a transfer that waits for a long kernel holds up those of other queues.
        queue.finish();
        std::uint8_t* const results = host_results_.reserve(result_bytes() + sizeof(std::uint32_t)).data();
        std::uint8_t* const ends = host_ends_.reserve(end_bytes()).data();
        queue.finish_after([&] {
            if (is_coded) queue.read("read lengths", results_.get(), results, Rows::run(result_bytes()));
            if (is_coded && reads_ends_) queue.read("read lengths", ends_.get(), ends, Rows::run(end_bytes()));
            if (indices_ && !is_solo())
                queue.read("read lengths", used_chunks_.get(), &used_chunks(), Rows::run(sizeof(std::uint32_t)));
        });
    }

    /// Returns whether the symbols found room.
    bool fit_pool() {
        if (is_solo() || !indices_) return true;
        pool_chunks_ = std::min<std::uint64_t>(next_pool_size(pool_chunks_, used_chunks()), UINT32_MAX);
        return used_chunks() <= pool_capacity_;
    }

    /// Returns whether the bytes did.
    bool fit_buffers() {
        bool have_fitted = true;
        for (std::size_t block = 0; block < jobs_.size(); ++block) {
            MqEncodeJob& job = jobs_[block];
            const MqEncoded& result = result_of(block);
            if (result.planes > job.block.planes) {
                fail(ErrorKind::argument, "a code-block holds a magnitude of more than its {} bit-planes",
                     job.block.planes);
            }
            if (result.length <= job.capacity) continue;
            job.capacity = result.length;
            have_fitted = false;
        }
        if (!have_fitted) place_buffers();
        return have_fitted;
    }

    void finish(Queue& queue) {
        if (jobs_.empty()) return queue.finish();
        for (read_results(queue); !fit_pool() || !fit_buffers(); read_results(queue)) launch(queue);
        indices_.reset();
    }

    [[nodiscard]] BlockPasses passes_of(std::size_t block) const {
        const MqEncodeJob& job = jobs_[block];
        const std::uint32_t planes = result_of(block).planes;
        const auto passes = static_cast<std::uint16_t>(passes_of_planes(coded_planes(&job.block, planes)));
        if (passes == 0) return {};
        return {job.buffer, 0, passes, static_cast<std::uint16_t>(job.block.planes - planes)};
    }

    void list_passes() {
        measured_.blocks.resize(jobs_.size());
        measured_.ends.clear();
        for (std::size_t index = 0; index < jobs_.size(); ++index) {
            BlockPasses& block = measured_.blocks[index] = passes_of(index);
            block.first_end = measured_.ends.size();
            measured_.ends.insert(measured_.ends.end(), ends_of(jobs_[index]), ends_of(jobs_[index]) + block.passes);
        }
    }

    void list_segments() {
        coded_.reset(jobs_.size());
        for (std::uint32_t index = 0; index < jobs_.size(); ++index) {
            const BlockPasses block = passes_of(index);
            if (block.passes == 0) continue;
            const MqEncodeJob& job = jobs_[index];
            CodedBlock& coded = coded_.blocks[index];
            coded.zero_planes = block.zero_planes;
            std::uint32_t start = 0;
            for (int pass = 0; has_terminations(job.block.style) && pass + 1 < block.passes; ++pass) {
                if (!is_terminated_pass(job.block.style, pass)) continue;
                const std::uint32_t end = ends_of(job)[pass].length;
                coded_.append(index, block.offset + start, end - start, pass + 1 - coded.passes, 0);
                start = end;
            }
            coded_.append(index, block.offset + start, result_of(index).length - start, block.passes - coded.passes, 0);
        }
    }

    DeviceState& device_;
    bool measures_;
    bool reads_ends_;
    Buffer tables_;
    KernelName model_kernel_;
    KernelName code_kernel_;

    std::vector<MqEncodeJob> jobs_;
    Buffer job_table_;
    std::size_t model_bytes_ = 0;
    std::uint64_t buffer_bytes_ = 0;
    std::uint32_t end_count_ = 0;
    std::uint32_t pool_chunks_ = 0;
    std::uint32_t pool_capacity_ = 0;

    /// Until they are consumed, or the blocks collected.
    Buffer indices_;
    ScratchBuffer& bytes_;
    ScratchBuffer& pool_;
    ScratchBuffer& used_chunks_;
    ScratchBuffer& marks_;
    ScratchBuffer& results_;
    ScratchBuffer& ends_;
    ScratchPinned& host_results_;
    ScratchPinned& host_ends_;
    MeasuredBlocks measured_;
    CodedBlocks coded_;
};

}  // namespace

std::unique_ptr<MqEncoder> make_mq_encoder(Workspace& workspace, const BlockBatch& batch, bool measures_passes) {
    return std::make_unique<MqBlockEncoder>(workspace, batch, measures_passes);
}

std::uint64_t mq_encoder_scratch_bytes(const QuantisedBlock& quantised) {
    const MqBlock block = mq_block(quantised);
    return usual_capacity(block) + std::uint64_t{usual_chunks(block)} * symbols_in_chunk +
           passes_of_planes(most_coded_planes(block)) * (sizeof(MqPassEnd) + sizeof(MqPassMark)) + sizeof(MqEncodeJob) +
           sizeof(MqEncoded);
}

}  // namespace pelwave::detail
