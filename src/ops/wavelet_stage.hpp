#pragma once

#include <pelwave/wavelet.hpp>

#include "ops/level_batch.hpp"

namespace pelwave::detail {

/// More levels at once would need a wider halo around each piece.
constexpr int levels_in_stage = 2;

/// A few levels between pictures anywhere, piece by piece. Each piece is transformed with a halo as if it were a whole
/// picture, and what its false edges spoil is dropped, so the results are those of the whole.
struct WaveletStage {
    Picture picture;
    /// In the order of `band_shapes`.
    std::vector<Picture> bands;
    WaveletOptions options;
    Format band_format;

    void run(const Device& device, Direction direction) const;
};

}  // namespace pelwave::detail
