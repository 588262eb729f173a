#pragma once

#include "codec/decode/decode_plan.hpp"
#include "codec/decode/segment_pack.hpp"

namespace pelwave::detail {

/// A piece of a file, and the patches that take its outputs in order. `area` is what the patches cover.
struct FilePiece {
    OpenFile* file;
    Rect piece;
    Rect area;
    std::vector<Patch> patches;
};

/// Decodes what fits on the device at once, and keeps the plan for the next time.
class PieceDecoder {
public:
    PieceDecoder(DeviceState& device, Queue& queue) : device_(device), queue_(queue), transfer_(device) {}

    /// A piece's patches lie in one buffer.
    void enqueue(const FilePiece& piece);

    /// Whole views of different files in memory.
    void enqueue_group(std::span<const FilePiece> pieces);

    /// Waits for the queue, and throws if a block was corrupt.
    void finish();

    /// Gives the device's memory back. The queue must be idle.
    void release();

private:
    PieceJob job_for(const FilePiece& piece, PictureBuffers& targets);
    /// Returns the buffers that the plan is to be run with.
    PictureBuffers plan(std::span<const FilePiece> pieces);
    void upload(ByteSpan bytes);

    DeviceState& device_;
    Queue& queue_;
    std::shared_ptr<PacketPlan> recent_packets_;
    RecentTable recent_table_;
    std::unique_ptr<DecodePlan> plan_;
    SegmentPack pack_;
    PinnedMemory packed_bytes_;
    BulkTransfer transfer_;
    Buffer bytes_;
};

}  // namespace pelwave::detail
