#pragma once

#include "codec/encode/batch.hpp"
#include "codec/encode/encode_task.hpp"
#include "codec/encode/gatherer.hpp"
#include "codec/plan_cache.hpp"

namespace pelwave::detail {

/// Encodes one group of pictures of one kind at a time.
class EncoderSlot final : public Slot {
public:
    EncoderSlot(const Device& device, bool timed)
        : device_(device), queue_(device.state().make_side_queue(timed)), workspace_(device.state()) {}

    Queue& queue() { return queue_; }

    void run(Group& group) override;
    void reset() noexcept override;

private:
    /// The pictures of a group, where the kernels can read them.
    struct DevicePictures {
        std::vector<PictureMap> maps{};
        PictureBuffers buffers{};
        bool is_staged = false;
    };

    /// What groups of one kind and size use again and again.
    struct EncodePlan {
        EncodePlan(Workspace& workspace, Queue& queue, std::shared_ptr<const EncodeSetup> kind,
                   std::vector<PictureMap> maps);

        std::shared_ptr<const EncodeSetup> setup;
        Layout layout;
        std::vector<PictureMap> pictures;
        Batch blocks;
        CodestreamWriter writer;
        Gatherer gatherer;
    };

    DevicePictures stage(std::span<EncodeTask* const> tasks, const Group& group);
    void run_at_once(Group& group, std::span<EncodeTask* const> tasks);
    void hand_over(EncodePlan& plan, const Assembly& files, std::span<EncodeTask* const> tasks,
                   std::optional<double> psnr);
    void run_in_strips(EncodeTask& task);

    const Device& device_;
    Queue queue_;
    Workspace workspace_;
    PlanCache<EncodePlan> plans_;
};

}  // namespace pelwave::detail
