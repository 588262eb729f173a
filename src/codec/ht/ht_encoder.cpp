#include "codec/ht/ht_encoder.hpp"

#include <cmath>

#include "codec/ht/ht_coder.hpp"
#include "codec/ht/job_order.hpp"
#include "codec/ht/segment_pool.hpp"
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

/// The most that a block can need, with seven bits to every byte.
std::uint32_t capacity_for(const QuantisedBlock& block) {
    const std::uint32_t magsgn_bits = std::uint32_t{block.width} * block.height * (block.planes + 1U);
    const std::uint32_t others = (pair_count(block) + stream_end_pairs) * (mel_bytes_per_pair + vlc_bytes_per_pair);
    return round_up(magsgn_bits / 7 + 1 + others, pool_unit);
}

/// About what a team takes from the pool for a block of a photograph, whose top planes are nearly empty. Once its local
/// memory is full, it takes the most that the remaining samples can need.
double usual_segment_bytes(double samples, double planes) {
    constexpr double local_bytes = 2250, least_bytes = 192;
    const double usual = samples * std::max(planes - 6.5, 1.0) / 8, most = samples * (planes + 6) / 7;
    return least_bytes + (usual <= local_bytes ? usual : local_bytes + (1 - local_bytes / usual) * most);
}

std::vector<HtEncodeJob> encode_jobs_of(const BlockBatch& batch, const JobOrder& order) {
    std::vector<HtEncodeJob> jobs;
    jobs.reserve(order.size());
    std::uint64_t start = 0;
    for (const std::uint32_t index : order.blocks) {
        const QuantisedBlock& block = batch.blocks[index];
        const std::uint32_t capacity = jobs.size() < order.team_jobs ? 0 : capacity_for(block);
        jobs.push_back({block.offset, start, block.row_step, capacity, block.width, block.height, block.planes,
                        block.dropped_planes});
        start += capacity;
    }
    return jobs;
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

/// Unless it `requantises`, it codes the indices as they are.
class HtEncoder final : public RequantisingEncoder {
public:
    HtEncoder(Workspace& workspace, const BlockBatch& batch, bool requantises)
        : device_(workspace.device()),
          order_(device_, batch, team_takes),
          jobs_(encode_jobs_of(batch, order_)),
          pool_(workspace, jobs_),
          changed_steps_(workspace, "HT steps") {
        tables_ = device_.kept<KeptHtEncodeTables>().buffer;
        job_table_ = device_.upload_table(jobs_);
        const auto kernel = [&](std::string_view file, std::string_view name) {
            return ht_kernel(device_, batch.index_type, file, name);
        };
        if (order_.team_jobs > 0) team_kernel_ = kernel("encode_team.cl", "encode_team");
        if (order_.solo_jobs() > 0) solo_kernel_ = kernel("encode_solo.cl", "encode_solo");
        if (requantises) {
            choosing_kernel_ = kernel("choose_indices.cl", "choose_indices");
            quad_bits_ = device_.kept<SharedHtQuadBits>().buffer();
        }
        for (const HtEncodeJob& job : jobs_) zero_planes_.push_back(job.planes - 1 - job.dropped_planes);
    }

    void set_steps(const std::vector<CoarserStep>& steps, const Buffer& chosen, bool has_new_indices) override {
        chosen_ = chosen;
        steps_.resize(jobs_.size());
        changed_steps_.rows.resize(jobs_.size());
        keeps_segments_ = false;
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            const auto [scale, lambda, planes] = steps[order_.blocks[job]];
            const HtCoarserStep step{scale, lambda > 0 ? 1 / lambda : 0};
            const HtCoarserStep before = std::exchange(steps_[job], step);
            const bool is_kept =
                !has_new_indices && scale > 0 && scale == before.scale && step.bits_per_error == before.bits_per_error;
            changed_steps_.rows[job] = is_kept ? HtCoarserStep{scale_of_kept, 0} : step;
            keeps_segments_ |= is_kept;
            zero_planes_[job] = planes - 1;
        }
    }

    void enqueue(Queue& queue, const Buffer& indices) override {
        indices_ = indices;
        launch(queue);
    }

    void consume(Queue& queue, const Buffer& indices) override {
        queue.finish_after([&] { enqueue(queue, indices); });
        finish(queue);
    }

    const CodedBlocks& collect(Queue& queue) override {
        finish(queue);
        queue.on_host("list segments (host)", [&] {
            check_lengths();
            if (!gives_cleanups_) return list_segments();
            coded_.cleanups = {pool_.lengths(), zero_planes_};
        });
        return coded_;
    }

    [[nodiscard]] const Buffer& bytes() const override { return pool_.bytes(); }

    CleanupPlaces allow_cleanups() override {
        gives_cleanups_ = std::ranges::is_sorted(order_.blocks);
        return gives_cleanups_ ? pool_.places() : CleanupPlaces{};
    }

private:
    [[nodiscard]] std::uint64_t usual_pool_bytes() const {
        double bytes = 0;
        for (std::size_t job = 0; job < order_.team_jobs; ++job)
            bytes += usual_segment_bytes(jobs_[job].width * jobs_[job].height, zero_planes_[job] + 1);
        return static_cast<std::uint64_t>(bytes);
    }

    void launch(Queue& queue) {
        if (!keeps_segments_) pool_.clear([&] { return usual_pool_bytes(); });
        const std::uint32_t chooses = chosen_ ? 1 : 0;
        const Buffer& indices = chosen_ ? chosen_ : indices_;
        const Buffer places = pool_.places().words;
        if (chosen_) changed_steps_.stage();
        device_.in_turn([&] {
            if (chosen_) {
                changed_steps_.upload(queue);
                queue.launch("choose indices", choosing_kernel_,
                             Launch(jobs_.size(), device_.team_size()).costing(2 * cycles::of_block),
                             {quad_bits_, job_table_, changed_steps_.buffer(), indices_, chosen_, places});
            }
            queue.launch("code blocks", team_kernel_, order_.team_launch(device_),
                         {tables_, job_table_, pool_.for_kernels(), chooses, indices, pool_.bytes(), places});
            queue.launch("code blocks", solo_kernel_, order_.solo_launch(),
                         {tables_, job_table_, order_.team_jobs, chooses, indices, pool_.bytes(), places});
            pool_.enqueue_read(queue, !gives_cleanups_);
        });
    }

    /// Codes all blocks again if the pool was too small, and lets go of the indices.
    void finish(Queue& queue) {
        queue.finish();
        while (indices_ && !pool_.has_fitted()) {
            keeps_segments_ = false;
            changed_steps_.rows = steps_;
            queue.finish_after([&] { launch(queue); });
        }
        indices_.reset();
        chosen_.reset();
    }

    void check_lengths() const {
        // Counting is vectorised, and finding is not.
        if (std::ranges::count(pool_.lengths(), std::uint16_t{length_of_overflow}) == 0) return;
        const auto job = std::ranges::find(pool_.lengths(), length_of_overflow) - pool_.lengths().begin();
        fail(ErrorKind::argument, "a code-block holds a magnitude of more than its {} bit-planes", jobs_[job].planes);
    }

    void list_segments() {
        coded_.reset(jobs_.size());
        for (std::size_t job = 0; job < jobs_.size(); ++job) {
            if (pool_.lengths()[job] == 0) continue;
            CodedBlock& block = coded_.blocks[order_.blocks[job]];
            block.is_ht = true;
            block.zero_planes = zero_planes_[job];
            coded_.append(order_.blocks[job], pool_.start_of(job), pool_.lengths()[job], 1, 0);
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
    SegmentPool pool_;
    /// By job: the steps of the last coding, and those that it had to apply.
    std::vector<HtCoarserStep> steps_;
    FrameList<HtCoarserStep> changed_steps_;
    bool keeps_segments_ = false;
    /// Until the blocks are coded.
    Buffer indices_;
    Buffer chosen_;
    bool gives_cleanups_ = false;
    CodedBlocks coded_;
};

}  // namespace

std::unique_ptr<BlockEncoder> make_ht_encoder(Workspace& workspace, const BlockBatch& batch) {
    return std::make_unique<HtEncoder>(workspace, batch, false);
}

std::unique_ptr<RequantisingEncoder> make_requantising_encoder(Workspace& workspace, const BlockBatch& batch) {
    return std::make_unique<HtEncoder>(workspace, batch, true);
}

double ht_encoder_bytes_per_sample(const DeviceState& device, const ComponentParameters& component) {
    // The last three bands have most of the samples.
    const int bands = band_count(component.coding.levels), finest = std::min(bands, 3);
    double planes = 0;
    for (int band = bands - finest; band < bands; ++band)
        planes += std::max<double>(component.planes(band), 0) / finest;
    if (device.teamwork() == Teamwork::solo) return (planes + 1) / 7 + 1;
    const double samples = std::ldexp(1, component.coding.block.width + component.coding.block.height);
    return usual_segment_bytes(samples, planes) / samples;
}

}  // namespace pelwave::detail
