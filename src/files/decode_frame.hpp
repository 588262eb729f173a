#pragma once

#include "files/output_writer.hpp"
#include "files/worker.hpp"

namespace pelwave::detail::files {

struct DecodeSettings {
    /// Of the output, in lower case.
    std::string extension;
    bool interleaved = false;
    std::optional<ByteOrder> byte_order;
    Ratio rate;
    DecodeOptions options;
    PictureWriteOptions writing;
    /// Whether `options.components` only say what the format can hold.
    bool drops_channels = false;
    bool is_cloud_optimised = false;
};

/// A frame that the format cannot hold is refused before any work. A large one is decoded only as it is written.
FrameResult decode_frame(const DecodeSettings& settings, const InputFrame& frame, Worker& worker);

}  // namespace pelwave::detail::files
