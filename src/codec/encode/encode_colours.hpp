#pragma once

#include "codec/encode/cinema_conversion.hpp"
#include "codestream/codestream_writer.hpp"

namespace pelwave::detail {

/// What the layout of a picture shows of its colours.
struct LaidOutColours {
    int components;
    bool is_ycbcr;
    bool is_subsampled;
    Format format;
};

/// Makes the metadata and the comment say what the coded samples are: by `input_colour`, or else by the metadata, or
/// else by a `Video:` comment. For a cinema profile it returns how the picture becomes such samples, unless it is
/// already, and throws if it cannot.
std::optional<CinemaSource> settle_colours(WriteOptions& writing, const EncodeOptions& options,
                                           const LaidOutColours& picture, std::vector<std::string>& warnings);

}  // namespace pelwave::detail
