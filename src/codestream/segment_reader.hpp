#pragma once

#include <functional>
#include <map>

#include "support/byte_reader.hpp"

// The framing of marker segments, in the main header and in those of tile-parts.
namespace pelwave::detail {

/// Passes over the content of the segment whose marker was just read.
ByteRange take_segment(ByteReader& in);

/// Reads marker segments up to and including the marker `last`. Those of Part 2 are refused by name, but for NLT.
void read_segments(const Source& source, ByteReader& in, std::uint16_t last,
                   const std::function<void(std::uint16_t code, ByteReader& segment)>& handle);

/// The contents of a header's PPM or PPT segments, by their index.
using PackedHeaders = std::map<int, std::vector<std::uint8_t>>;
std::vector<std::uint8_t> joined(const PackedHeaders& segments);

}  // namespace pelwave::detail
