#pragma once

#include "codec/encode/encode_parameters.hpp"
#include "codec/ht/ht_encoder.hpp"

namespace pelwave::detail {

/// One try of rate control.
struct StepChoice {
    /// In the picture.
    double step;
    /// Whether the blocks that are not `is_in_sample` are left out.
    bool is_sample_only = false;
    /// The share of the blocks in which bits are cheaper, or dearer if it is negative. The others stay as without it.
    double trim = 0;
};

/// How HT blocks are quantised again for one step in the picture.
///
/// As a rule the main header signals that step. Where it must stay the same from frame to frame, it signals the finest
/// steps, and each block leaves out as many bit-planes as bring it nearest.
class CoarserSteps {
public:
    /// `indices` has the steps of the transform. It and the target must outlive this.
    CoarserSteps(const Parameters& indices, const RateTarget& target, const StepChoice& choice);

    [[nodiscard]] const Parameters& signalled() const { return signalled_; }
    /// Whether the blocks of a band may differ in their planes.
    [[nodiscard]] bool varies_within_bands() const { return keeps_header_; }
    /// `block` is its number in the layout.
    [[nodiscard]] CoarserStep of(std::size_t component, int band, std::uint32_t block) const;

private:
    struct BandStep {
        /// The indices' step, and the wanted one, over the signalled one.
        float fine;
        float wanted;
        int planes;
    };

    Parameters signalled_;
    StepChoice choice_;
    bool keeps_header_;
    /// By component and band.
    std::vector<std::vector<BandStep>> bands_;
};

}  // namespace pelwave::detail
