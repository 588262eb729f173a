#pragma once

#include "device/queue.hpp"
#include "image/planner/plan.hpp"

namespace pelwave::detail {

/// Runs the pieces of a plan. Uploads, work and downloads each have a queue, so those of different pieces overlap.
class Pipeline {
public:
    Pipeline(const Device& device, const Job& job, const Launches& launches, const Plan& plan);
    Pipeline(const Pipeline&) = delete;
    Pipeline& operator=(const Pipeline&) = delete;
    /// After an error too, no command touches host memory any more.
    ~Pipeline();

    void run();

    // After an error.
    /// Whether every piece is either wholly queued or not begun.
    [[nodiscard]] bool can_resume() const { return can_resume_; }
    [[nodiscard]] std::size_t pieces_begun() const { return pieces_begun_; }
    void complete_begun_pieces();

private:
    struct Delivery {
        const Consumer* consumer;
        Box box;
        HostView pixels;
    };

    /// What one piece holds while it is under way.
    struct Slot {
        std::vector<Buffer> staging;
        std::vector<PinnedMemory> pinned;
        /// Set while the piece is under way.
        std::optional<OwnedEvent> done;
        std::vector<Delivery> deliveries;
    };

    void allocate_slots();
    void begin(const Region& piece, Slot& slot);
    [[nodiscard]] Window window_for(std::size_t operand, const Binding& binding, const Slot& slot) const;
    void fill_window(std::size_t operand, const Window& window, const Slot& slot);
    void empty_window(std::size_t operand, const Window& window, Slot& slot);
    void complete(Slot& slot);

    const Device& device_;
    const Job& job_;
    const Launches& launches_;
    const Plan& plan_;
    Queue& work_;
    Queue& up_;
    Queue& down_;
    std::vector<Slot> slots_;
    std::size_t pieces_begun_ = 0;
    bool can_resume_ = true;
};

}  // namespace pelwave::detail
