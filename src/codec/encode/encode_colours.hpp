#pragma once

#include "codestream/codestream_writer.hpp"

namespace pelwave::detail {

/// What the layout of a picture shows of its colours.
struct LaidOutColours {
    int components;
    bool is_ycbcr;
    bool is_subsampled;
};

/// Makes the metadata and the comment say what the samples are: by `input_colour`, or else by the metadata, or else by
/// a `Video:` comment. Throws if a cinema profile cannot take such colours.
void settle_colours(WriteOptions& writing, const EncodeOptions& options, const LaidOutColours& picture);

}  // namespace pelwave::detail
