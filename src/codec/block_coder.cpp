#include "codec/block_coder.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "codec/ht/ht_coder.hpp"
#include "codec/mq/mq_coder.hpp"
#include "codec/roi.h"
#include "device/kernel_types.hpp"

namespace pelwave::detail {

namespace {

class AnyBlockDecoder final : public BlockDecoder {
public:
    AnyBlockDecoder(Workspace& workspace, const BlockBatch& batch) : team_size_(workspace.device().team_size()) {
        DeviceState& device = workspace.device();
        // HT goes first: it writes zeros for those blocks of a MIXED stream that are not its own.
        if (std::ranges::any_of(batch.blocks, may_be_ht)) decoders_.push_back(make_ht_decoder(workspace, batch));
        if (std::ranges::any_of(batch.blocks, may_be_mq)) decoders_.push_back(make_mq_decoder(workspace, batch));
        std::vector<RoiJob> jobs;
        for (const QuantisedBlock& block : batch.blocks) {
            if (block.roi_shift == 0 || block.roi_shift >= block.planes) continue;
            jobs.push_back(
                {block.offset, block.row_step, block.width, block.height, block.roi_shift, block.half_steps});
        }
        if (jobs.empty()) return;
        roi_count_ = jobs.size();
        roi_jobs_ = device.upload_table(jobs);
        roi_kernel_ = {device.programs().get("codec/roi.cl", fmt::format("-DINDEX={}", kernel_type(batch.index_type))),
                       "undo_roi"};
    }

    void prepare(const CodedBlocks& coded) override {
        for (const auto& decoder : decoders_) decoder->prepare(coded);
    }

    void send(Queue& queue) override {
        for (const auto& decoder : decoders_) decoder->send(queue);
    }

    bool enqueue_first(Queue& queue, const Buffer& bytes) override {
        bool is_queued = false;
        for (const auto& decoder : decoders_) is_queued |= decoder->enqueue_first(queue, bytes);
        return is_queued;
    }

    [[nodiscard]] std::size_t spare_bytes() const override {
        std::size_t most = 0;
        for (const auto& decoder : decoders_) most = std::max(most, decoder->spare_bytes());
        return most;
    }

    void enqueue(Queue& queue, const Buffer& bytes, const Buffer& indices, const Buffer& spare) override {
        for (const auto& decoder : decoders_) decoder->enqueue(queue, bytes, indices, spare);
        if (roi_count_ > 0) queue.launch("undo ROI shift", roi_kernel_, {roi_count_, team_size_}, {roi_jobs_, indices});
    }

    void finish(Queue& queue) override {
        if (decoders_.empty()) queue.finish();
        // Every decoder must clear its fault, or the next frame would get it.
        std::exception_ptr error;
        for (const auto& decoder : decoders_) {
            try {
                decoder->finish(queue);
            } catch (const Error&) {
                error = std::current_exception();
            }
        }
        if (error) std::rethrow_exception(error);
    }

private:
    std::vector<std::unique_ptr<BlockDecoder>> decoders_;
    std::size_t team_size_;
    std::size_t roi_count_ = 0;
    Buffer roi_jobs_;
    KernelName roi_kernel_;
};

}  // namespace

std::unique_ptr<BlockDecoder> make_block_decoder(Workspace& workspace, const BlockBatch& batch) {
    return std::make_unique<AnyBlockDecoder>(workspace, batch);
}

std::uint64_t decoder_scratch_bytes(const QuantisedBlock& block) {
    return (may_be_ht(block) ? ht_decoder_scratch_bytes() : 0) +
           (may_be_mq(block) ? mq_decoder_scratch_bytes(block) : 0) + (block.roi_shift != 0 ? sizeof(RoiJob) : 0);
}

std::uint64_t decoder_spare_bytes(const QuantisedBlock& block) {
    return may_be_ht(block) ? ht_record_bytes(block) : 0;
}

}  // namespace pelwave::detail
