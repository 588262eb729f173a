#pragma once

#include "codec/encode/gatherer.hpp"
#include "codec/encode/strip_walk.hpp"
#include "codestream/codestream_writer.hpp"
#include "support/spill_file.hpp"

namespace pelwave::detail {

/// The blocks of a picture that is read again, in strips, for each coding. Their bytes wait on disk.
class StripBlocks final : public PictureBlocks {
public:
    StripBlocks(Workspace& workspace, Queue& queue, const Layout& layout, const SourceImage& source);

    void add_to(std::span<SizeModel> models, const RateTarget& target) override;
    const CodedBlocks& code() override;
    const CodedBlocks& code(std::span<const CoarserSteps> coarser) override;
    const MeasuredBlocks& measure(std::span<const DroppedPlanes> dropped_planes) override;

    [[nodiscard]] const Source& bytes() const { return spill_; }

private:
    void walk(const StripWalk::Visit& visit);
    const CodedBlocks& collect(const std::function<const CodedBlocks&(Batch&)>& code_batch);
    /// Returns where the runs start in the file.
    std::uint64_t spill(const Assembly& runs, const Batch& batch);

    Workspace& workspace_;
    Queue& queue_;
    const Layout& layout_;
    SpillFile spill_;
    /// For each part of the source.
    std::vector<StripWalk> walks_;
    CodedBlocks coded_;
    MeasuredBlocks measured_;
};

}  // namespace pelwave::detail
