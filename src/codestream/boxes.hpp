#pragma once

#include <string>

#include "codestream/byte_writer.hpp"
#include "codestream/parameters.hpp"
#include "support/byte_reader.hpp"

// The boxes of JP2 (T.800, annex I) and JPH (T.814, annex D) files.
namespace pelwave::detail {

struct FileStructure {
    Container container = Container::bare;
    ByteRange codestream;
    std::string colour_space{};
    bool has_palette = false;
    /// Whether a channel definition gives the colours another order than the components'.
    bool reorders_channels = false;
};

/// Tells the form from the content and finds the codestream. Throws for an empty or foreign source.
FileStructure read_structure(const Source& source);

/// Everything before the codestream, for components of one depth and sign.
void put_boxes(ByteVector& out, const Parameters& parameters, Container container, bool is_ycbcr);

/// Completes the boxes that end at `boxes_end`.
void set_codestream_length(ByteVector& out, std::size_t boxes_end, std::uint64_t length);

}  // namespace pelwave::detail
