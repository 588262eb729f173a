#pragma once

#include "codec/decode/decoder_slot.hpp"
#include "image/splitter.hpp"

namespace pelwave::detail {

/// Decodes one request part by part: because it does not fit on the device, or because it is wanted in strips.
class SplitDecode {
public:
    SplitDecode(DecoderSlot& slot, DecodeTask& task, Splitter& splitter, Group& group)
        : slot_(slot), task_(task), splitter_(splitter), group_(group) {}

    void decode();

    // For the splitter.
    [[nodiscard]] double cost(const Rect& part) const { return task_.sizes().cost_of(part); }
    [[nodiscard]] auto halves(const Rect& part) const { return task_.sizes().halves(part); }
    void run(const Rect& part);
    bool recover();

private:
    void decode_into_new_images();
    void decode_stored(const StoredOutput& frame);
    void decode_strips(const StripConsumer& consume);
    /// The planes cover that area.
    void decode_into(std::vector<Output> planes, const Rect& covered);

    /// The shape of each plane within a part.
    [[nodiscard]] std::vector<Shape> shapes_in(const Rect& part) const;
    /// Where a part lies in a plane, which starts with that output.
    [[nodiscard]] Box box_in(const Rect& part, std::size_t output) const;

    DecoderSlot& slot_;
    DecodeTask& task_;
    Splitter& splitter_;
    Group& group_;

    std::vector<Output> planes_;
    /// Empty if parts are staged.
    std::vector<Patch> in_place_;
    Rect covered_;
    /// The host's work while the device decodes a part.
    std::function<void()> meanwhile_ = [] {};
    /// Once a part is queued, a failure is not the part's lack of memory.
    bool can_retry_ = true;
    double finished_pixels_ = 0;
};

}  // namespace pelwave::detail
