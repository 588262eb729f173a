#pragma once

#include "codestream/parameters.hpp"

namespace pelwave::detail {

/// Enough bit-planes for any 5/3 coefficient of samples of `bits` bits.
Quantisation lossless_quantisation(int bits, int levels);

/// `step` in the picture, as a fraction of the samples' range, for every band.
Quantisation flat_quantisation(double step, int levels);

/// For indices that are quantised again: each band fills the same planes, and no step is coarser than `step`.
Quantisation finest_quantisation(double step, int levels);

/// The nearest step that can be signalled: 2^-exponent * (1 + mantissa / 2048).
QuantiserStep signalled_step(double step);
/// How much the synthesis magnifies an error in a band.
double band_gain(int levels, int band, bool reversible = false);
/// What a step is, as a fraction of the samples' range.
double fraction_of(QuantiserStep step);

/// The size in its component of an error of one index in a band, as a fraction of the samples' range.
double index_error(const ComponentParameters& component, int bits, int band);

enum class ColourRole { luma, blue_difference, red_difference };

/// How much the inverse colour transform magnifies an error.
double colour_gain(ColourRole role, bool reversible);

/// How much an error in a band counts for `EncodeOptions::visual`, against one in the coarsest band of luma.
double visual_weight(ColourRole role, SizeLog2 spacing, int levels, int band);
/// The visually weighted steps that encoders commonly give a Qfactor of 1 to 100. `spacing` is the component's
/// subsampling.
Quantisation weighted_quantisation(int quality, int bits, int levels, ColourRole role, SizeLog2 spacing);

}  // namespace pelwave::detail
