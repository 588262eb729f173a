#pragma once

#include <pelwave/shape.hpp>

#include "codec/encode/profiles.hpp"

namespace pelwave::detail {

/// What valid options make of a picture. These throw if such a picture cannot be encoded.
/// Where HT has a target, the steps are those of the indices, and `CoarserSteps` gives those of the file.
Parameters parameters_for(const Shape& shape, const EncodeOptions& options, ColourSpace space = ColourSpace::unknown);
/// For a frame's planes, with the subsampling of each.
Parameters parameters_for(std::span<const Shape> planes, std::span<const Extent> subsampling,
                          const EncodeOptions& options, ColourSpace space, std::optional<Extent> extent = std::nullopt);

/// Ccap15: HT blocks only, one set each, and the smallest bound that covers every magnitude.
std::uint16_t capabilities_of(const TileParameters& tile);

/// What rate control must meet. Errors and steps are fractions of the samples' range.
struct RateTarget {
    std::uint64_t bytes = no_cap;
    std::uint64_t component_bytes = no_cap;
    /// The file's bytes up to each layer but the last. With none, each layer ends at half the next.
    std::vector<std::uint64_t> layer_bytes{};
    std::optional<double> psnr = std::nullopt;
    /// Whether the steps are weighted for the eye, so that an error of one step counts alike in all bands.
    bool has_weighted_steps = false;
    /// Whether rate control decides how fine the result is, and then the finest step that it may take.
    std::optional<double> finest_step = std::nullopt;
    /// By component and band: how much its errors in the picture count.
    std::vector<std::vector<double>> weights{};
    /// HT: whether every picture gets the same main header, and the most bit-planes that a band may have.
    bool keeps_header = false;
    int most_planes = 30;
    /// By layer: the squared error over all samples that it need not go below. Empty if no layer has such an end.
    std::vector<double> layer_errors{};
    bool allow_overshoot = false;

    /// Whether the blocks are coded once, and all of their passes go into the file.
    [[nodiscard]] bool takes_all(const Parameters& parameters) const {
        return bytes == no_cap && !psnr && !finest_step && layer_errors.empty() && parameters.defaults.layers == 1;
    }
    /// Whether the blocks are HT's, and are coded again until the step is right.
    [[nodiscard]] bool searches_step(const Parameters& parameters) const {
        return (parameters.size.rsiz & rsiz_ht) != 0 && finest_step;
    }
};

/// `is_video` tells that the picture is a frame of a clip.
RateTarget target_for(const Parameters& parameters, const EncodeOptions& options, ColourSpace space, bool is_video);

/// The step whose errors come to that PSNR if no band is smaller than it.
double step_for_psnr(double psnr, bool colour_transform);

}  // namespace pelwave::detail
