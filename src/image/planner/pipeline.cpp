#include "image/planner/pipeline.hpp"

#include <utility>

#include "device/device_state.hpp"
#include "image/shape.hpp"
#include "image/staging/transfer.hpp"
#include "image/storage/move.hpp"

namespace pelwave::detail {

namespace {

struct TransferQueues {
    explicit TransferQueues(DeviceState& device) : up(device.make_side_queue()), down(device.make_side_queue()) {}

    Queue up;
    Queue down;
};

Queue& queue_for(const Device& device, const Plan& plan, Queue TransferQueues::*direction) {
    return plan.depth > 1 ? device.state().kept<TransferQueues>().*direction : device.state().queue();
}

void order(Queue& first, Queue& second) {
    if (&first != &second) second.wait_for(first.mark());
}

bool has_callback(const Operand& operand) {
    return std::holds_alternative<Producer>(operand.picture) || std::holds_alternative<Consumer>(operand.picture);
}

/// Calls `move(patch of the image, patch of the window)` for each tile of a segment.
template <typename Move>
void for_each_tile(const Image& image, const HeldPart& segment, const Patch& window, Move move) {
    for (const PlacedPatch& placed : patches_of(image.crop(segment.in_picture))) {
        move(placed.patch,
             window.crop(segment.in_window).crop(placed.box()).planes(placed.plane, placed.patch.shape.planes));
    }
}

}  // namespace

Pipeline::Pipeline(const Device& device, const Job& job, const Launches& launches, const Plan& plan)
    : device_(device),
      job_(job),
      launches_(launches),
      plan_(plan),
      work_(device.state().queue()),
      up_(queue_for(device, plan, &TransferQueues::up)),
      down_(queue_for(device, plan, &TransferQueues::down)) {}

Pipeline::~Pipeline() {
    if (!job_.streams()) return;
    for (Queue* queue : {&up_, &work_, &down_}) queue->drain();
}

void Pipeline::run() {
    allocate_slots();
    for (const Region& piece : plan_.pieces) {
        Slot& slot = slots_[pieces_begun_ % slots_.size()];
        complete(slot);
        begin(piece, slot);
    }
    complete_begun_pieces();
}

void Pipeline::complete_begun_pieces() {
    for (std::size_t age = 0; age < slots_.size(); ++age) complete(slots_[(pieces_begun_ + age) % slots_.size()]);
}

void Pipeline::allocate_slots() {
    slots_.resize(plan_.depth);
    for (Slot& slot : slots_) {
        for (std::size_t operand = 0; operand < job_.operands.size(); ++operand) {
            const std::size_t bytes = plan_.staging_bytes[operand];
            slot.staging.push_back(bytes > 0 ? device_.state().allocate(bytes) : nullptr);
            slot.pinned.push_back(has_callback(job_.operands[operand]) ? device_.allocate_pinned(bytes)
                                                                       : PinnedMemory());
        }
    }
    // Earlier work may still be using memory that came from the pool.
    order(work_, up_);
}

void Pipeline::begin(const Region& piece, Slot& slot) {
    std::vector<Window> windows;
    std::vector<std::size_t> staged_outputs;
    for (std::size_t operand = 0; operand < job_.operands.size(); ++operand) {
        const Binding binding(job_, job_.operands[operand], piece);
        windows.push_back(window_for(operand, binding, slot));
        if (binding.staged_bytes() == 0) continue;
        if (job_.operands[operand].is_output) {
            staged_outputs.push_back(operand);
        } else {
            fill_window(operand, windows.back(), slot);
        }
    }
    order(up_, work_);
    launches_.run(piece, windows);

    can_resume_ = false;
    for (const bool images : {true, false}) {
        for (const std::size_t operand : staged_outputs) {
            if (std::holds_alternative<Image>(job_.operands[operand].picture) == images)
                empty_window(operand, windows[operand], slot);
        }
        if (images) order(work_, down_);
    }
    if (job_.streams()) slot.done = down_.mark();
    ++pieces_begun_;
    can_resume_ = true;
}

Window Pipeline::window_for(std::size_t operand, const Binding& binding, const Slot& slot) const {
    const Extent whole = job_.operands[operand].shape().extent;
    if (binding.in_place) return {*binding.in_place, binding.region, whole};
    Patch patch{slot.staging[operand], binding.staged, Bytes(0), Patch::aligned_pitches(binding.staged)};
    patch = patch.crop(Box::at({binding.padding}, extent_of(binding.region)));
    const HostView* view = job_.operands[operand].host_view();
    return {view != nullptr && is_bottom_up(view->pitches()) ? patch.turned_over() : patch, binding.region, whole};
}

void Pipeline::fill_window(std::size_t operand, const Window& window, const Slot& slot) {
    const Picture& picture = job_.operands[operand].picture;
    std::span<std::byte> pinned = std::as_writable_bytes(slot.pinned[operand].bytes());
    for (const HeldPart& segment : held_parts_of(window.region, window.whole)) {
        const Patch part = window.patch.crop(segment.in_window);
        if (const auto* image = std::get_if<Image>(&picture)) {
            for_each_tile(*image, segment, window.patch,
                          [&](const Patch& own, const Patch& staged) { move_pixels(device_, own, staged); });
        } else if (const auto* producer = std::get_if<Producer>(&picture)) {
            const WritableView pixels(pinned, part.shape);
            pinned = pinned.subspan(part.shape.packed_bytes());
            can_resume_ = false;
            producer->produce(segment.in_picture, pixels);
            can_resume_ = true;
            enqueue_upload(up_, pixels, part);
        } else {
            enqueue_upload(up_, job_.operands[operand].host_view()->crop(segment.in_picture), part);
        }
    }
}

void Pipeline::empty_window(std::size_t operand, const Window& window, Slot& slot) {
    const Picture& picture = job_.operands[operand].picture;
    const Box box = box_of(window.region);
    if (const auto* image = std::get_if<Image>(&picture)) {
        for_each_tile(*image, {box, Box::at({}, window.patch.shape.extent)}, window.patch,
                      [&](const Patch& own, const Patch& staged) { move_pixels(device_, staged, own); });
    } else if (const auto* consumer = std::get_if<Consumer>(&picture)) {
        const WritableView pixels(std::as_writable_bytes(slot.pinned[operand].bytes()), window.patch.shape);
        enqueue_download(down_, window.patch, pixels);
        slot.deliveries.push_back({consumer, box, pixels});
    } else {
        enqueue_download(down_, window.patch, std::get<WritableView>(picture).crop(box));
    }
}

void Pipeline::complete(Slot& slot) {
    if (!slot.done) return;
    can_resume_ = false;
    const OwnedEvent done = std::exchange(slot.done, std::nullopt).value();
    if (cl_event event = done.get()) check(clWaitForEvents(1, &event), "finish a piece of the work");
    for (const Delivery& delivery : std::exchange(slot.deliveries, {}))
        delivery.consumer->consume(delivery.box, delivery.pixels);
    can_resume_ = true;
}

}  // namespace pelwave::detail
