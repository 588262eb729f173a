#pragma once

#include "codec/decode/renderer.hpp"

namespace pelwave::detail {

/// Everything between the coded bytes of some jobs and their outputs, in as few launches as one job takes.
class DecodePlan {
public:
    DecodePlan(DeviceState& device, std::vector<PieceJob> jobs, RecentTable& recent_table);

    [[nodiscard]] const std::vector<PieceJob>& jobs() const { return jobs_; }
    /// The blocks of a job's layout that it needs. The coder takes them in this order, job after job.
    [[nodiscard]] const std::vector<std::uint32_t>& blocks_of(std::size_t job) const { return blocks_[job]; }
    [[nodiscard]] const LevelBatch& levels() const { return *levels_; }
    BlockDecoder& coder() { return *coder_; }

    /// After the coder has been prepared.
    void enqueue(Queue& queue, const Buffer& bytes, const std::vector<PictureBuffer>& targets);

private:
    std::vector<PieceJob> jobs_;
    std::vector<std::vector<std::uint32_t>> blocks_;
    Buffer indices_;
    Buffer lows_;
    /// Where the wavelet cannot write the outputs itself.
    Buffer planes_;
    std::unique_ptr<BlockDecoder> coder_;
    std::optional<LevelBatch> levels_;
    /// For each buffer of targets, if there are planes.
    std::vector<Renderer> renderers_;
};

}  // namespace pelwave::detail
