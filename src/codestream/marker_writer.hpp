#pragma once

#include "codestream/byte_writer.hpp"
#include "codestream/parameters.hpp"

namespace pelwave::detail {

/// SOC, SIZ, CAP and the default coding segments.
void put_main_header(ByteVector& out, const Parameters& parameters);
void put_comment(ByteVector& out, const std::string& text);
/// A segment that means nothing, of so many bytes or a few more, up to 65,535.
void put_padding(ByteVector& out, std::size_t bytes);

/// The segments that set all of `tile`, whatever it would inherit, in the main header or a tile's first.
void put_coding_segments(ByteVector& out, const TileParameters& tile, const Parameters& parameters);

}  // namespace pelwave::detail
