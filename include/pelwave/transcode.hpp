#pragma once

#include <string>
#include <vector>

#include <pelwave/device.hpp>
#include <pelwave/export.hpp>
#include <pelwave/inspect.hpp>

namespace pelwave {

struct TranscodeOptions {
    /// `ht` or `mq`.
    BlockCoder coder = BlockCoder::ht;
    /// Whether the result is a JPH or JP2 file, with the source's boxes if it has any, or a bare codestream.
    bool in_boxes = true;
    ParseLimits limits{};
};

/// Codes the blocks of any JPEG 2000 file anew, with no wavelet, so that it decodes to the very same samples, lossy or
/// not. Quality layers are merged. Returns warnings, which name whatever is not carried over.
/// A file of any size fits in the device's budget; the new blocks wait in a temporary file.
PELWAVE_API std::vector<std::string> transcode(const Device& device, const Source& source, Sink& sink,
                                               const TranscodeOptions& options = {});

}  // namespace pelwave
