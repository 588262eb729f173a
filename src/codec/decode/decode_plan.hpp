#pragma once

#include "codec/decode/renderer.hpp"

namespace pelwave::detail {

/// Everything between the coded bytes of some jobs and their outputs, in as few launches as one job takes.
class DecodePlan {
public:
    DecodePlan(Workspace& workspace, std::vector<WindowJob> jobs, RecentTable& recent_table);

    [[nodiscard]] const std::vector<WindowJob>& jobs() const { return jobs_; }
    [[nodiscard]] const LevelBatch& levels() const { return *levels_; }
    BlockDecoder& coder() { return *coder_; }

    /// Takes the memory that `enqueue` needs; and gives it back to the pool, once no command uses it.
    void reserve();
    void release();
    void enqueue(Queue& queue, const Buffer& bytes, const std::vector<PictureBuffer>& targets);

private:
    Workspace& workspace_;
    std::vector<WindowJob> jobs_;
    ScratchBuffer& indices_;
    ScratchBuffer& ll_bands_;
    /// Where the wavelet cannot write the outputs itself.
    ScratchBuffer& planes_;
    std::size_t index_bytes_ = 0;
    std::size_t ll_bytes_ = 0;
    std::size_t plane_bytes_ = 0;
    std::unique_ptr<BlockDecoder> coder_;
    std::optional<LevelBatch> levels_;
    /// Set if there are planes.
    std::optional<Renderer> renderer_;
};

}  // namespace pelwave::detail
