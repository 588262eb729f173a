#pragma once

#include <pelwave/pyramid.hpp>

#include "files/output_writer.hpp"
#include "files/worker.hpp"

namespace pelwave::detail::files {

struct EncodeSettings {
    /// If known, it goes into the codestream's comment.
    Ratio rate;
    /// Of the smallest device; 0 stands for all its memory.
    std::uint64_t memory_budget = 0;
    PictureReadOptions reading;
    /// Whether the options say what the input's colours are.
    bool overrides_colour = false;
    BlockCoder coder = BlockCoder::ht;
    /// Set if the output is a TIFF.
    std::optional<PyramidOptions> pyramid = std::nullopt;
    bool is_exr = false;
    /// Whether the output can give a DPX file back byte for byte.
    bool keeps_dpx = false;
};

/// A frame that is too large to hold is only opened, and its result encodes it while it is written.
FrameResult encode_frame(const EncodeSettings& settings, const InputFrame& frame, Worker& worker);

}  // namespace pelwave::detail::files
