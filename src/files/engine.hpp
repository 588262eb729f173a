#pragma once

#include "files/output_writer.hpp"
#include "files/worker.hpp"

namespace pelwave::detail::files {

/// What encoding, decoding or transcoding does to each frame.
struct Conversion {
    InputFormats formats;
    CodecOptions codec;
    /// Plans the work on a frame. It runs on many threads at once.
    std::function<FrameResult(const InputFrame&, Worker&)> convert;
};

/// Takes every frame of the input to the destination. Each worker thread reads a batch of frames, hands it to a device
/// and writes the results, so all three overlap. A bad frame is reported and the rest go on.
FileReport run_engine(const RunNames& names, const Destination& destination, const FileOptions& options,
                      const Conversion& conversion);

}  // namespace pelwave::detail::files
