#pragma once

#include "codec/transcode/transcode_task.hpp"

namespace pelwave::detail {

/// Recodes the blocks of one group of files at a time.
class TranscoderSlot final : public Slot {
public:
    explicit TranscoderSlot(DeviceState& device) : queue_(device.make_side_queue()), workspace_(device) {}

    void run(Group& group) override;
    void reset() noexcept override;

private:
    struct BlockRanges;

    void run_at_once(Group& group);

    Queue queue_;
    Workspace workspace_;
    BlockRecoder recoder_{workspace_, queue_};
    PackedGroup packs_;
};

}  // namespace pelwave::detail
