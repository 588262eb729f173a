#pragma once

#include "openjp2/input_file.hpp"

namespace pelwave::openjp2 {

/// Gives an image the colour space and the profile of a JP2 file's first colour box. OpenJPEG's callers expect them
/// as they are stated, even where they cannot be true of the channels.
void set_colour_space(const InputFile& file, opj_image_t& image);

/// Marks the channel after the colours as alpha, if the file's channel definitions do.
void mark_alpha(const InputFile& file, opj_image_t& image);

/// The same labels for a picture to be encoded.
void set_labels(const opj_image_t& image, PelwaveEncodeJob& job);

}  // namespace pelwave::openjp2
