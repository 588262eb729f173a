#pragma once

#include "codec/encode/encode_parameters.hpp"
#include "codec/encode/layer_allocator.hpp"
#include "codec/encode/picture_blocks.hpp"
#include "codestream/codestream_writer.hpp"

namespace pelwave::detail {

/// Codes a picture's blocks so that the file meets a target.
class RateControl {
public:
    /// Decodes a file of the blocks' last coding.
    using PsnrOf = std::function<double(const Assembly&)>;

    /// The queue only times the host's stages.
    RateControl(Queue& queue, const Layout& layout, CodestreamWriter& writer, PictureBlocks& blocks, RateTarget target)
        : queue_(queue), layout_(layout), writer_(writer), blocks_(blocks), target_(std::move(target)) {}

    /// The result is the writer's, and is made of the blocks' last coding.
    const Assembly& run(const PsnrOf& psnr_of);

    /// Of that result, where the target is a PSNR.
    [[nodiscard]] std::optional<double> psnr() const { return psnr_; }

private:
    [[nodiscard]] const Parameters& parameters() const { return layout_.parameters(); }
    void write(const CodedBlocks& coded, const Parameters& signalled);
    void measure_headers();
    [[nodiscard]] double room() const { return static_cast<double>(target_.bytes - header_bytes_); }
    double psnr_shortfall(const PsnrOf& psnr_of);

    void search_step(const PsnrOf& psnr_of);
    void cut_passes(const PsnrOf& psnr_of);
    DroppedPlanes planes_to_drop();
    [[nodiscard]] bool searches_step() const { return (parameters().size.rsiz & rsiz_ht) != 0 && target_.finest_step; }
    /// At this step every index of every band is 0.
    [[nodiscard]] double coarsest_step() const;
    /// The most bytes of passes that a layer has use for.
    [[nodiscard]] std::int64_t useful_bytes(const LayerAllocator& allocator, int layer) const;
    void search_passes(LayerAllocator& allocator, const PsnrOf& psnr_of);
    void fit_layers(LayerAllocator& allocator, int first_layer, int last_layer, std::uint64_t cap,
                    std::int64_t most_pass_bytes);

    Queue& queue_;
    const Layout& layout_;
    CodestreamWriter& writer_;
    PictureBlocks& blocks_;
    RateTarget target_;
    /// Of a file with no block in it.
    std::uint64_t header_bytes_ = 0;
    const Assembly* file_ = nullptr;
    std::optional<double> psnr_;
};

}  // namespace pelwave::detail
