#pragma once

#include "codec/encode/encode_parameters.hpp"
#include "codec/encode/layer_allocator.hpp"
#include "codec/encode/picture_blocks.hpp"
#include "codestream/codestream_writer.hpp"

namespace pelwave::detail {

/// Codes the blocks of pictures so that each file meets a target.
class RateControl {
public:
    /// Decodes a file of the blocks' last coding.
    using PsnrOf = std::function<double(const Assembly&)>;

    /// There are options for each picture, and only one picture if the target is a PSNR. The queue only times the
    /// host's stages.
    RateControl(Queue& queue, const Layout& layout, CodestreamWriter& writer, std::vector<const WriteOptions*> writings,
                PictureBlocks& blocks, const RateTarget& target)
        : queue_(queue),
          layout_(layout),
          writer_(writer),
          writings_(std::move(writings)),
          blocks_(blocks),
          target_(target),
          header_bytes_(writings_.size()) {}

    /// The result lasts as long as this and the writer, and is made of the blocks' last coding.
    const Assembly& run(const PsnrOf& psnr_of);

    /// Of that result, where the target is a PSNR.
    [[nodiscard]] std::optional<double> psnr() const { return psnr_; }

private:
    [[nodiscard]] const Parameters& parameters() const { return layout_.parameters(); }
    [[nodiscard]] double finest_step() const { return target_.finest_step.value_or(0); }
    void write(const CodedBlocks& coded, std::span<const WriteOptions* const> writings,
               std::span<const CoarserSteps> coarser = {});
    void measure_headers();
    [[nodiscard]] std::uint64_t byte_cap(std::size_t picture) const;
    [[nodiscard]] double room(std::size_t picture) const {
        return static_cast<double>(byte_cap(picture) - header_bytes_[picture]);
    }
    double psnr_shortfall(const PsnrOf& psnr_of);

    void search_step_for_psnr(const PsnrOf& psnr_of);
    void search_steps_for_bytes();
    void cut_passes_for_psnr(const PsnrOf& psnr_of);
    void cut_passes_for_bytes();
    [[nodiscard]] bool may_drop_planes() const { return target_.finest_step && target_.layer_errors.empty(); }
    std::vector<DroppedPlanes> planes_to_drop_for_bytes();
    [[nodiscard]] DroppedPlanes planes_below(double step) const;
    std::vector<LayerAllocator> rank_passes(std::span<const DroppedPlanes> dropped_planes);
    /// At this step every index of every band is 0.
    [[nodiscard]] double coarsest_step() const;
    /// The most bytes of passes that a layer has use for.
    [[nodiscard]] std::int64_t useful_bytes(const LayerAllocator& allocator, int layer) const;
    void fit_listed_layers(LayerAllocator& allocator, std::size_t picture);
    void search_passes(LayerAllocator& allocator, const PsnrOf& psnr_of);
    void fit_layers(LayerAllocator& allocator, std::size_t picture, int first_layer, int last_layer, std::uint64_t cap,
                    std::int64_t most_pass_bytes);

    Queue& queue_;
    const Layout& layout_;
    CodestreamWriter& writer_;
    std::vector<const WriteOptions*> writings_;
    PictureBlocks& blocks_;
    const RateTarget& target_;
    /// Of each file with no block in it.
    std::vector<std::uint64_t> header_bytes_;
    const Assembly* file_ = nullptr;
    /// Of several pictures whose passes were cut one by one.
    Assembly joined_files_;
    std::optional<double> psnr_;
};

}  // namespace pelwave::detail
