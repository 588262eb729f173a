#pragma once

#include "codestream/coded_blocks.hpp"
#include "codestream/only_layer_tags.hpp"
#include "codestream/piece.h"

namespace pelwave::detail {

/// Writes a grid's part of its one packet straight from the lengths of `Cleanups`, which spares listing segments.
/// Appends the pieces of the body, whose `to` is not set, and returns its length.
std::uint64_t write_cleanups(PacketBitWriter& out, OnlyLayerTags& tags, const BlockGrid& grid, const Cleanups& cleanups,
                             std::size_t first_block, std::vector<Piece>& body);

}  // namespace pelwave::detail
