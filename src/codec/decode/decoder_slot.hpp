#pragma once

#include "codec/decode/decode_task.hpp"
#include "codec/decode/window_decoder.hpp"

namespace pelwave::detail {

/// Decodes one group at a time, to wherever its tasks want it.
class DecoderSlot final : public Slot {
public:
    DecoderSlot(const Device& device, bool timed)
        : device_(device), queue_(device.state().make_side_queue(timed)), workspace_(device.state()) {}

    Queue& queue() { return queue_; }

    void run(Group& group) override;
    void reset() noexcept override;

private:
    friend class SplitDecode;

    void run_at_once(Group& group);

    const Device& device_;
    Queue queue_;
    Workspace workspace_;
    WindowDecoder windows_{workspace_, queue_};
    /// For outputs on their way to the host, or to images that the kernels cannot write.
    ScratchBuffer& staging_ = workspace_.buffer("outputs");
};

/// Whether the plane is a view whose rows run upwards.
bool is_bottom_up(const Output& plane);

}  // namespace pelwave::detail
