#include <fmt/core.h>

#include "codestream/marker_search.hpp"
#include "codestream/packet_census.hpp"
#include "codestream/tile_part_reader.hpp"

// Decides whether a codestream with wrong lengths or markers is whole or truncated (docs/imperfect-files.md).
namespace pelwave::detail {

namespace {

/// Any bytes can pass for the last code-block's, so something else must agree that a part's packets end there.
bool is_true_end(const Source& source, const TilePart& part, std::uint64_t end, bool is_ht) {
    const std::uint64_t next = number_at(source, end, 2);
    // Zeros are padding, unless they begin within the packets, as in an unfinished download. HT's often end in one.
    if (const int zeros = is_ht ? 2 : 1; next == 0) return number_at(source, end - zeros, zeros) != 0;
    return end == part.stated_end || end + 1 >= part.body.end || next == marker::com;
}

/// If the listed tiles have all their packets, ends each part in doubt where its packets do.
bool trim_to_whole_packets(const Source& source, Headers& headers, const ParseLimits& limits) {
    std::vector<std::pair<TilePart*, std::uint64_t>> ends;
    if (static_cast<double>(most_packets(headers)) <
        check_counts(headers.parameters, limits, tiles_of(headers)).packets)
        return false;
    PacketCensus census(source, headers, limits);
    // From the last, where a truncated file shows it soonest.
    for (auto tile = headers.tiles.rbegin(); tile != headers.tiles.rend(); ++tile) {
        const PacketCount found = census.count(tile->first);
        if (found.packets < census.declared(tile->first)) return false;
        const bool is_ht = (headers.parameters.tile(tile->first).components.back().coding.style & block_style::ht) != 0;
        for (TilePart& part : tile->second.parts) {
            if (!part.stated_end) continue;
            const std::uint64_t end = std::clamp(found.end, part.body.begin, part.body.end);
            if (!is_true_end(source, part, end, is_ht)) return false;
            ends.emplace_back(&part, end);
        }
    }
    for (const auto& [part, end] : ends) part->body.end = end;
    return true;
}

bool is_whole(const Source& source, Headers& headers, const ParseLimits& limits, const TilePartWalk& walk) {
    try {
        return walk.has_all_tiles && trim_to_whole_packets(source, headers, limits);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::limit) throw;
        return false;
    }
}

void warn_of_harmless_fault(Headers& headers, const TilePartWalk& walk) {
    bool has_wrong_length = false;
    for (const auto& [tile, data] : headers.tiles) {
        for (const TilePart& part : data.parts)
            has_wrong_length |= part.stated_end.value_or(0) != 0 && part.stated_end != part.body.end;
    }
    const auto warn = [&](const char* fault) {
        headers.warnings.push_back(fmt::format("{}, but the samples are all there", fault));
    };
    if (has_wrong_length) warn("the length of a tile-part (Psot) is wrong");
    if (!walk.has_end_marker) warn("no end marker (EOC) follows the last tile-part");
    if (!has_wrong_length && walk.has_end_marker) warn("a tile-part has no length, or stray bytes follow it");
}

void warn_of_end(const Source& source, Headers& headers) {
    const std::uint64_t said = headers.tile_bytes.end;
    if (said < headers.end) headers.warnings.emplace_back("the codestream is longer than its box says");
    if (said <= headers.end) return;
    // DICOM pads a codestream to an even length.
    if (const std::uint64_t byte = number_at(source, headers.end, 1); said == headers.end + 1 && byte % 0xFF == 0)
        return;
    headers.warnings.push_back(fmt::format("{} bytes after the end of the codestream are ignored", said - headers.end));
}

/// The packets of a tile in doubt must be counted, whether or not it is wanted.
TilePartWalk walk_with_tiles_in_doubt(const Source& source, Headers& headers, const ParseLimits& limits,
                                      const std::vector<std::size_t>& tiles) {
    TilePartWalk walk = walk_tile_parts(source, headers, limits, tiles);
    const auto is_listed = [&](std::size_t tile) { return headers.tiles.contains(tile); };
    if (!walk.has_all_tiles || std::ranges::all_of(walk.tiles_in_doubt, is_listed)) return walk;
    for (const std::size_t tile : walk.tiles_in_doubt) headers.tiles.try_emplace(tile);
    const std::vector<std::size_t> more = tiles_of(headers);
    headers.tiles.clear();
    return walk_tile_parts(source, headers, limits, more);
}

}  // namespace

void read_tile_parts(const Source& source, Headers& headers, const ParseLimits& limits,
                     const std::vector<std::size_t>& tiles, bool partial) {
    const TilePartWalk walk = walk_with_tiles_in_doubt(source, headers, limits, tiles);
    if (walk.fault) {
        is_whole(source, headers, limits, walk) ? warn_of_harmless_fault(headers, walk)
                                                : note_truncation(headers, *walk.fault, partial);
        std::erase_if(headers.tiles, [&](const auto& tile) { return !std::ranges::binary_search(tiles, tile.first); });
    }
    if (walk.has_end_marker) warn_of_end(source, headers);
    if (walk.has_stray_segments) headers.warnings.emplace_back("marker segments after a tile-part are ignored");
    if (walk.is_miscounted) {
        headers.warnings.emplace_back(
            "the tile-parts are numbered or counted wrongly; they are taken in the order of the file");
    }
    for (auto& [tile, data] : headers.tiles) {
        if (data.parts.empty()) {
            const std::size_t all = headers.parameters.size.tile_count();
            note_truncation(headers,
                            {ErrorKind::cut_short, fmt::format("cut short: tile {} of {} is missing", tile, all)},
                            partial);
        }
        // What a truncated file has beyond a part's length is not its packets.
        for (TilePart& part : data.parts) {
            if (headers.is_truncated && part.stated_end >= part.body.begin)
                part.body.end = std::min(part.body.end, *part.stated_end);
        }
    }
}

}  // namespace pelwave::detail
