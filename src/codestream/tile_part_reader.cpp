#include "codestream/tile_part_reader.hpp"

#include "codestream/marker_reader.hpp"
#include "codestream/marker_search.hpp"
#include "codestream/segment_reader.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

class TilePartReader {
public:
    TilePartReader(const Source& source, Headers& headers, const std::vector<std::size_t>& tiles)
        : source_(source),
          headers_(headers),
          in_(source, {headers.tile_bytes.begin, source.size()}, "the codestream"),
          is_wanted_(headers.parameters.size.tile_count()),
          is_seen_(is_wanted_.size()),
          unseen_tiles_(is_wanted_.size()),
          wants_all_(tiles.size() == is_wanted_.size()) {
        for (const std::size_t tile : tiles) {
            is_wanted_[tile] = true;
            headers.tiles.try_emplace(headers.tiles.end(), tile);
        }
    }

    TilePartWalk read_parts() {
        try {
            if (wants_all_ || !read_by_index()) read_in_turn();
            walk_.has_end_marker = true;
        } catch (const Error& error) {
            // What an unfinished download has not reached may be zeros, and so corrupt.
            if (!is_damage(error)) throw;
            if (!walk_.fault) walk_.fault = error;
        }
        headers_.end = walk_.has_end_marker ? in_.position() : source_.size();
        walk_.has_all_tiles = unseen_tiles_ == 0;
        return std::move(walk_);
    }

    void apply_markers(const ParseLimits& limits) {
        Parameters& parameters = headers_.parameters;
        double copied = 0;
        for (const auto& [tile, markers] : tile_markers_) {
            if (headers_.tiles[tile].parts.empty()) continue;
            TileParameters own = markers.applied_to(parameters.defaults, parameters.size);
            // Each tile copies what it inherits, so a few bytes a tile could otherwise ask for any amount of memory.
            copied += static_cast<double>(own.volumes.size());
            for (const ComponentParameters& component : own.components) {
                copied +=
                    static_cast<double>(component.quantisation.steps.size() + component.coding.precincts.size()) / 4;
            }
            check_limit(copied, limits.resolutions, "tile parameters", "resolutions");
            if (own != parameters.defaults) parameters.tile_overrides[tile] = std::move(own);
        }
    }

private:
    void read_in_turn() {
        while (another_part()) {
            if (headers_.skips_later_tiles && !wants_all_ && whole_tiles_ == headers_.tiles.size()) {
                unseen_tiles_ = 0;
                return in_.seek(std::min(headers_.tile_bytes.end, source_.size()));
            }
            read_part(0);
        }
        if (!wants_all_) headers_.tile_index = std::make_shared<TileIndex>(std::move(walked_));
    }

    /// Goes straight to the wanted tiles, if there is an index and it is true.
    bool read_by_index() {
        if (!headers_.tile_index) headers_.tile_index = read_tlm(source_, headers_);
        if (!headers_.tile_index) return false;
        const TileIndex& parts = *headers_.tile_index;
        const auto is_true = [&](const IndexedPart& part) {
            return part.tile < is_wanted_.size() &&
                   (!is_wanted_[part.tile] || (number_at(source_, part.bytes.begin, 2) == marker::sot &&
                                               number_at(source_, part.bytes.begin + 4, 2) == part.tile));
        };
        if (parts.empty() || number_at(source_, parts.back().bytes.end, 2) != marker::eoc ||
            !std::ranges::all_of(parts, is_true)) {
            return false;
        }
        for (const IndexedPart& part : parts) {
            in_.seek(part.bytes.begin + 2);
            if (is_wanted_[part.tile]) {
                read_part(part.bytes.end);
            } else if (headers_.ppm) {
                next_from_ppm(*headers_.ppm);
            }
        }
        in_.seek(parts.back().bytes.end + 2);
        unseen_tiles_ = 0;
        return true;
    }

    /// PPM holds a length and the packet headers for each tile-part in turn.
    std::vector<std::uint8_t> next_from_ppm(ByteSpan ppm) {
        const MemorySource all(ppm);
        const std::uint64_t left = all.size() - ppm_position_;
        ByteReader in(all, {ppm_position_, all.size()}, "PPM");
        const std::uint64_t length = left >= 4 ? in.u32() : 0;
        if (length + 4 > left) fail(ErrorKind::corrupt, "corrupt: PPM ends before the tile-parts do");
        const ByteSpan headers = all.memory().subspan(in.position(), length);
        ppm_position_ = in.position() + length;
        return {headers.begin(), headers.end()};
    }

    /// `indexed_end` is where an index says that the part ends, or 0.
    void read_part(std::uint64_t indexed_end) {
        const std::uint64_t start = in_.position() - 2;
        const std::uint64_t sot_bytes = in_.u16();
        const auto tile = static_cast<std::size_t>(in_.u16());
        const std::uint32_t length = in_.u32();
        const std::size_t index = in_.byte();
        const std::size_t declared_parts = in_.byte();
        if (sot_bytes != 10)
            fail(ErrorKind::corrupt, "corrupt: the SOT segment at byte {} has a length of {}", start, sot_bytes);
        if (tile >= is_wanted_.size()) {
            fail(ErrorKind::corrupt, "corrupt: a part of tile {} in a picture of {} tiles", tile, is_wanted_.size());
        }
        // An empty tile-part may lack even SOD.
        const PackedHeaders packed = is_wanted_[tile] && length != 12 ? read_part_header(tile) : PackedHeaders();
        if (!is_seen_[tile]) --unseen_tiles_;
        is_seen_[tile] = true;

        // Only the last part may leave its length open. It ends at EOC.
        const bool is_last = unseen_tiles_ == 0 && declared_parts <= index + 1;
        const std::uint64_t stated_end = length != 0 ? start + length
                                         : is_last   ? last_end_marker(source_, bounds())
                                                     : 0;
        TilePart part{{in_.position(), stated_end}, std::nullopt};
        if (stated_end < in_.position() || (stated_end != indexed_end && !can_end_part(stated_end))) {
            in_.seek(part.body.begin);
            if (!is_wanted_[tile] && length != 12) read_segments(source_, in_, marker::sod, [](auto, auto&) {});
            part = part_in_doubt(tile, stated_end);
        }
        const std::uint64_t end = part.body.end;
        if (headers_.ppm) {
            part.packet_headers = next_from_ppm(*headers_.ppm);
        } else if (!packed.empty()) {
            part.packet_headers = joined(packed);
        }
        if (!wants_all_) walked_.push_back({tile, {start, end}});
        if (is_wanted_[tile]) {
            std::vector<TilePart>& parts = headers_.tiles[tile].parts;
            walk_.is_miscounted |= index != parts.size() || (declared_parts != 0 && index >= declared_parts);
            whole_tiles_ += parts.empty() && declared_parts == 1 ? 1 : 0;
            parts.push_back(std::move(part));
        }
        in_.seek(end);
    }

    /// From the reader's position to where the codestream is said to end.
    [[nodiscard]] ByteRange bounds() const { return {in_.position(), headers_.tile_bytes.end}; }

    /// Whether SOT or EOC follows, perhaps after stray segments, or a file without EOC ends there.
    bool can_end_part(std::uint64_t place) {
        if (place > source_.size()) return false;
        if (place + 2 > source_.size()) return last_end_marker(source_, bounds()) == 0;
        in_.seek(place);
        return starts_part_or_ends(in_.u16()) || after_stray_segments(source_, place) != place;
    }

    /// The part whose body starts at the reader's position, with all the bytes that may be its packets.
    TilePart part_in_doubt(std::size_t tile, std::uint64_t stated_end) {
        const ByteRange body{in_.position(), end_of_packet_bytes(source_, bounds(), stated_end)};
        if (stated_end == 0 && number_at(source_, body.end, 2) == marker::eoc) return {body, std::nullopt};
        if (!walk_.fault) walk_.fault = lack_of_marker(source_, stated_end);
        walk_.tiles_in_doubt.push_back(tile);
        return {body, std::nullopt, stated_end};
    }

    PackedHeaders read_part_header(std::size_t tile) {
        PackedHeaders packed;
        read_segments(source_, in_, marker::sod, [&](std::uint16_t code, ByteReader& segment) {
            if (code == marker::ppt) {
                segment.append_rest_to(packed[segment.byte()]);
            } else if (code == marker::plt) {
                segment.take(1);
                headers_.tiles[tile].packet_lengths.push_back(segment.take(segment.left()));
            } else if (code == marker::nlt) {
                fail(ErrorKind::unsupported, "a tile's own non-linearity (NLT, JPEG 2000 Part 2) is not supported");
            } else if (code != marker::com) {
                tile_markers_[tile].read(code, segment, headers_.parameters.size);
            }
        });
        return packed;
    }

    bool another_part() {
        for (;; walk_.has_stray_segments = true) {
            const std::uint64_t place = in_.position();
            if (const int code = in_.left() < 2 ? 0 : in_.u16(); starts_part_or_ends(code)) return code == marker::sot;
            const std::uint64_t next = after_stray_segments(source_, place);
            if (next == place) throw lack_of_marker(source_, place);
            in_.seek(next);
        }
    }

    const Source& source_;
    Headers& headers_;
    ByteReader in_;
    std::vector<bool> is_wanted_;
    std::vector<bool> is_seen_;
    std::size_t unseen_tiles_;
    /// The wanted ones that came in a single part.
    std::size_t whole_tiles_ = 0;
    bool wants_all_;
    std::map<std::size_t, CodingMarkers> tile_markers_;
    std::uint64_t ppm_position_ = 0;
    TileIndex walked_;
    TilePartWalk walk_;
};

}  // namespace

TilePartWalk walk_tile_parts(const Source& source, Headers& headers, const ParseLimits& limits,
                             const std::vector<std::size_t>& tiles) {
    TilePartReader reader(source, headers, tiles);
    TilePartWalk walk = reader.read_parts();
    reader.apply_markers(limits);
    return walk;
}

}  // namespace pelwave::detail
