#pragma once

#include "../workbench.hpp"
#include "../writer.hpp"

namespace pelwave::cli {

struct DecodeRequest {
    /// Of the output, in lower case.
    std::string extension;
    RawOptions raw;
    Ratio rate;
    DecodeOptions options;
    /// Whether `options.components` only say what the form has room for.
    bool drops_channels = false;
};

/// A frame that the form cannot hold is refused before any work. A large one is decoded only as it is written.
Product decode_frame(const DecodeRequest& request, const Frame& frame, Workbench& bench);

}  // namespace pelwave::cli
