#include "codec/ht/ht_encoder.hpp"

#include "codec/ht/ht_coder.hpp"
#include "codec/ht/job_order.hpp"
#include "codec/ht/tables.hpp"
#include "device/frame_list.hpp"
#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

std::uint32_t pair_count(const QuantisedBlock& block) {
    return divide_up<std::uint32_t>(block.width, 4) * divide_up<std::uint32_t>(block.height, 2);
}

bool team_takes(const QuantisedBlock& block) {
    return block.width <= team_block_width && pair_count(block) <= team_encode_pairs;
}

/// The most that a block can need, with seven bits to every byte. A team writes MagSgn in whole windows.
std::uint32_t capacity_for(const QuantisedBlock& block) {
    constexpr std::uint32_t window_bytes = 128;
    const std::uint32_t magsgn_bits = std::uint32_t{block.width} * block.height * (block.planes + 1U);
    const std::uint32_t others = (pair_count(block) + stream_end_pairs) * (mel_bytes_per_pair + vlc_bytes_per_pair);
    return round_up(magsgn_bits / 7 + 1 + std::max(others, window_bytes), 32);
}

struct KeptHtEncodeTables {
    explicit KeptHtEncodeTables(DeviceState& device) : buffer(device.upload_table(ht_encode_tables())) {}
    Buffer buffer;
};

/// The table is too large to stay in a small budget, so it goes with the last encoder that uses it.
class SharedHtQuadBits {
public:
    explicit SharedHtQuadBits(DeviceState& device) : device_(device) {}

    Buffer buffer() {
        const std::lock_guard lock(mutex_);
        Buffer buffer = uploaded_.lock();
        if (!buffer) uploaded_ = buffer = device_.upload_table(ht_quad_bits());
        return buffer;
    }

private:
    DeviceState& device_;
    std::mutex mutex_;
    Buffer::weak_type uploaded_;
};

/// Without `index_bytes` it codes the indices as they are.
class HtEncoder final : public RequantisingEncoder {
public:
    HtEncoder(Workspace& workspace, const BlockBatch& batch, std::size_t index_bytes)
        : device_(workspace.device()),
          order_(device_, batch, team_takes),
          index_bytes_(index_bytes),
          steps_(workspace, "HT steps"),
          chosen_(workspace.buffer("chosen indices")),
          bytes_(workspace.buffer("coded blocks")),
          lengths_(workspace.buffer("HT lengths")),
          host_lengths_(workspace.pinned("HT lengths")) {
        jobs_.reserve(order_.size());
        for (const std::uint32_t index : order_.blocks) {
            const QuantisedBlock& block = batch.blocks[index];
            jobs_.push_back({block.offset, capacity_, block.row_step, capacity_for(block), block.width, block.height,
                             block.planes, block.dropped_planes});
            capacity_ += jobs_.back().capacity;
        }
        tables_ = device_.kept<KeptHtEncodeTables>().buffer;
        job_table_ = device_.upload_table(jobs_);
        const auto kernel = [&](std::string_view file, std::string_view name) {
            return ht_kernel(device_, batch.index_type, file, name);
        };
        if (order_.team_jobs > 0) team_kernel_ = kernel("encode_team.cl", "encode_team");
        if (order_.solo_jobs() > 0) solo_kernel_ = kernel("encode_solo.cl", "encode_solo");
        if (index_bytes > 0) {
            choosing_kernel_ = kernel("choose_indices.cl", "choose_indices");
            quad_bits_ = device_.kept<SharedHtQuadBits>().buffer();
        }
        for (const HtEncodeJob& job : jobs_) zero_planes_.push_back(job.planes - 1 - job.dropped_planes);
    }

    void set_steps(const std::vector<CoarserStep>& steps) override {
        steps_.rows.resize(jobs_.size());
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            const auto [scale, lambda, planes] = steps[order_.blocks[job]];
            steps_.rows[job] = {scale, lambda > 0 ? 1 / lambda : 0};
            zero_planes_[job] = planes - 1;
        }
    }

    void enqueue(Queue& queue, const Buffer& given_indices) override {
        const Buffer& bytes = bytes_.reserve(capacity_ + coded_bytes_slack);
        const Buffer& lengths = lengths_.reserve(length_bytes());
        std::uint8_t* const host_lengths = host_lengths_.reserve(length_bytes()).data();
        const bool chooses = !steps_.rows.empty();
        const Buffer& indices = chooses ? chosen_.reserve(index_bytes_) : given_indices;
        if (chooses) steps_.stage();
        device_.in_turn([&] {
            if (chooses) {
                steps_.upload(queue);
                queue.launch("choose indices", choosing_kernel_,
                             Launch(jobs_.size(), device_.team_size()).costing(2 * cycles::of_block),
                             {quad_bits_, job_table_, steps_.buffer(), given_indices, indices});
            }
            queue.launch("code blocks", team_kernel_, order_.team_launch(device_),
                         {tables_, job_table_, 0U, indices, bytes, lengths});
            queue.launch("code blocks", solo_kernel_, order_.solo_launch(),
                         {tables_, job_table_, order_.team_jobs, indices, bytes, lengths});
            queue.read("read lengths", lengths, host_lengths, Rows::run(length_bytes()));
        });
    }

    const CodedBlocks& collect(Queue& queue) override {
        queue.finish();
        queue.on_host("list segments (host)", [&] {
            check_lengths();
            if (!gives_cleanups_) return list_segments();
            coded_.cleanups = {lengths(), zero_planes_};
        });
        return coded_;
    }

    [[nodiscard]] const Buffer& bytes() const override { return bytes_.get(); }

    CleanupPlaces allow_cleanups() override {
        if (!std::ranges::is_sorted(order_.blocks)) return {};
        gives_cleanups_ = true;
        std::vector<std::uint64_t> starts(jobs_.size());
        std::ranges::transform(jobs_, starts.begin(), &HtEncodeJob::bytes);
        return {device_.upload_table(starts), &lengths_};
    }

private:
    [[nodiscard]] std::size_t length_bytes() const { return jobs_.size() * sizeof(std::uint16_t); }
    [[nodiscard]] std::span<const std::uint16_t> lengths() const {
        return {reinterpret_cast<const std::uint16_t*>(host_lengths_.get().data()), jobs_.size()};
    }

    void check_lengths() const {
        // Counting is vectorised, and finding is not.
        if (std::ranges::count(lengths(), std::uint16_t{length_of_overflow}) == 0) return;
        const auto job = std::ranges::find(lengths(), length_of_overflow) - lengths().begin();
        fail(ErrorKind::argument, "a code-block holds a magnitude of more than its {} bit-planes", jobs_[job].planes);
    }

    void list_segments() {
        coded_.reset(jobs_.size());
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            if (lengths()[job] == 0) continue;
            CodedBlock& block = coded_.blocks[order_.blocks[job]];
            block.is_ht = true;
            block.zero_planes = zero_planes_[job];
            coded_.append(order_.blocks[job], jobs_[job].bytes, lengths()[job], 1, 0);
        }
    }

    DeviceState& device_;
    JobOrder order_;
    std::vector<HtEncodeJob> jobs_;
    std::vector<std::uint8_t> zero_planes_;
    KernelName team_kernel_;
    KernelName solo_kernel_;
    KernelName choosing_kernel_;
    Buffer tables_;
    Buffer quad_bits_;
    Buffer job_table_;
    std::uint64_t capacity_ = 0;
    std::size_t index_bytes_;
    FrameList<HtCoarserStep> steps_;
    ScratchBuffer& chosen_;
    ScratchBuffer& bytes_;
    ScratchBuffer& lengths_;
    ScratchPinned& host_lengths_;
    bool gives_cleanups_ = false;
    CodedBlocks coded_;
};

}  // namespace

std::unique_ptr<BlockEncoder> make_ht_encoder(Workspace& workspace, const BlockBatch& batch) {
    return make_requantising_encoder(workspace, batch, 0);
}

std::unique_ptr<RequantisingEncoder> make_requantising_encoder(Workspace& workspace, const BlockBatch& batch,
                                                               std::size_t index_bytes) {
    return std::make_unique<HtEncoder>(workspace, batch, index_bytes);
}

}  // namespace pelwave::detail
