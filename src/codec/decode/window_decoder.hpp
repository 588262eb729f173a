#pragma once

#include "codec/decode/decode_plan.hpp"
#include "codec/plan_cache.hpp"
#include "codec/scheduler/task.hpp"

namespace pelwave::detail {

/// A part of a request's area, and the patches that take its outputs in order. They lie in one buffer.
struct PlacedPart {
    Rect part;
    /// What the patches cover, which may be more.
    Rect covered;
    std::span<const Patch> patches;
};

/// A part of a request's area that is decoded at once.
struct WindowWork {
    OpenRequest* request;
    Rect part;
    /// Null for a whole file in memory that is decoded alone: it goes up while the host parses its packet headers.
    const SegmentPack* pack;
    std::vector<PlacedPart> outputs;
    /// As in `WindowJob`.
    std::shared_ptr<const std::vector<std::uint32_t>> blocks = nullptr;
};

/// Decodes windows that fit on the device together, with the launches of one.
class WindowDecoder {
public:
    WindowDecoder(Workspace& workspace, Queue& queue) : workspace_(workspace), queue_(queue) {}

    void enqueue(std::span<const WindowWork> windows, Group& group);

    /// Waits for the queue, and throws if a block was corrupt.
    void finish(Group& group);

    /// Before the workspace is released.
    void drop_plans();

private:
    void upload(std::vector<UploadRun> runs, std::uint64_t bytes, const Group& group);

    Workspace& workspace_;
    Queue& queue_;
    ScratchBuffer& bytes_ = workspace_.buffer("codestreams");
    RecentTable recent_table_;
    PlanCache<DecodePlan> plans_;
    DecodePlan* plan_ = nullptr;
    std::optional<SegmentPack> own_pack_;
    PackedGroup packs_;
};

}  // namespace pelwave::detail
