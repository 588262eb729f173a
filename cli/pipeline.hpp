#pragma once

#include "workbench.hpp"
#include "writer.hpp"

namespace pelwave::cli {

/// What `encode` or `decode` does to each frame.
struct Conversion {
    Reading reading;
    /// Of the files that a folder gives.
    Extensions extensions;
    EncodeOptions encoding{};
    DecodeOptions decoding{};
    /// Runs on many threads at once.
    std::function<Product(const Frame&, Workbench&)> convert;
};

/// Takes every frame of the input to the destination, and prints the summary. Each thread reads a frame, hands it to
/// a device and writes the result, so all three overlap. A bad frame is reported and the rest go on.
void run_pipeline(const Settings& settings, const std::string& input, const Destination& destination,
                  const SequenceOptions& options, const Conversion& conversion);

}  // namespace pelwave::cli
