#pragma once

#include "codestream/parameters.hpp"

namespace pelwave::detail {

/// Enough bit-planes for any 5/3 coefficient of samples of `bits` bits.
Quantisation lossless_quantisation(int bits, int levels);

/// `step` in the picture, as a fraction of the samples' range, for every band.
Quantisation flat_quantisation(double step, int levels);

enum class ColourRole { luma, blue_difference, red_difference };

/// The visually weighted steps that encoders commonly give a Qfactor of 1 to 100. `spacing` is the component's
/// subsampling.
Quantisation weighted_quantisation(int quality, int bits, int levels, ColourRole role, SizeLog2 spacing);

}  // namespace pelwave::detail
