#include "codestream/headers.hpp"
#include "codestream/marker_reader.hpp"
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
          wants_all_(tiles.size() == is_wanted_.size()) {
        for (const std::size_t tile : tiles) {
            is_wanted_[tile] = true;
            headers.tiles.try_emplace(headers.tiles.end(), tile);
        }
    }

    void read_parts() {
        if (wants_all_ || !read_by_index()) {
            while (another_part()) read_part();
            if (!wants_all_) headers_.tile_index = std::make_shared<TileIndex>(std::move(walked_));
        }
        headers_.end = in_.position();
        if (const std::uint64_t said = headers_.tile_bytes.end; said > headers_.end) {
            warn(fmt::format("{} bytes after the end of the codestream are ignored", said - headers_.end));
        } else if (said < headers_.end) {
            warn("the codestream is longer than its box says");
        }
        if (miscounted_)
            warn("the tile-parts are numbered or counted wrongly; they are taken in the order of the file");
        for (const auto& [tile, data] : headers_.tiles) {
            if (!data.parts.empty()) continue;
            fail(ErrorKind::cut_short, "cut short: tile {} of {} is missing", tile, is_wanted_.size());
        }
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
    void warn(std::string text) { headers_.warnings.push_back(std::move(text)); }

    /// Goes straight to the wanted tiles, if there is an index and it is true.
    bool read_by_index() {
        if (!headers_.tile_index) headers_.tile_index = read_tlm(source_, headers_);
        if (!headers_.tile_index) return false;
        const TileIndex& parts = *headers_.tile_index;
        const auto is_true = [&](const IndexedPart& part) {
            return part.tile < is_wanted_.size() &&
                   (!is_wanted_[part.tile] ||
                    (number_at(part.bytes.begin, 2) == marker::sot && number_at(part.bytes.begin + 4, 2) == part.tile));
        };
        if (parts.empty() || number_at(parts.back().bytes.end, 2) != marker::eoc ||
            !std::ranges::all_of(parts, is_true)) {
            return false;
        }
        for (const IndexedPart& part : parts) {
            in_.seek(part.bytes.begin + 2);
            if (is_wanted_[part.tile]) {
                read_part();
            } else if (headers_.ppm) {
                next_from_ppm(*headers_.ppm);
            }
        }
        in_.seek(parts.back().bytes.end + 2);
        return true;
    }

    /// All ones past the source's end.
    [[nodiscard]] std::uint64_t number_at(std::uint64_t place, int bytes) const {
        return place + bytes > source_.size() ? UINT64_MAX
                                              : ByteReader(source_, {place, place + bytes}, "").number(bytes);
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

    /// Where a tile-part without a length ends: at EOC, which a few bytes of padding may follow.
    [[nodiscard]] std::uint64_t place_of_end_marker() const {
        const std::uint64_t end = headers_.tile_bytes.end;
        for (std::uint64_t back = 2; back <= 16 && end >= in_.position() + back; ++back) {
            if (number_at(end - back, 2) == marker::eoc) return end - back;
        }
        return std::max(end, in_.position());
    }

    void read_part() {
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
        const std::uint64_t end = length == 0 ? place_of_end_marker() : start + length;
        if (end < in_.position())
            fail(ErrorKind::corrupt, "corrupt: a part of tile {} is shorter than its header", tile);

        TilePart part{{in_.position(), std::min(end, source_.size())}, std::nullopt};
        if (headers_.ppm) {
            part.packet_headers = next_from_ppm(*headers_.ppm);
        } else if (!packed.empty()) {
            part.packet_headers = joined(packed);
        }
        if (!wants_all_) walked_.push_back({tile, {start, end}});
        if (is_wanted_[tile]) {
            std::vector<TilePart>& parts = headers_.tiles[tile].parts;
            miscounted_ |= index != parts.size() || (declared_parts != 0 && index >= declared_parts);
            parts.push_back(std::move(part));
        }
        in_.take(end - in_.position());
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
        const int code = in_.u16();
        if (code == marker::sot || code == marker::eoc) return code == marker::sot;
        if (in_.left() == 0) fail(ErrorKind::cut_short, "cut short: the codestream has no end marker");
        fail(ErrorKind::corrupt, "corrupt: {:#06x} at byte {}, where a tile-part or the end marker should be", code,
             in_.position() - 2);
    }

    const Source& source_;
    Headers& headers_;
    ByteReader in_;
    std::vector<bool> is_wanted_;
    bool wants_all_;
    std::map<std::size_t, CodingMarkers> tile_markers_;
    std::uint64_t ppm_position_ = 0;
    TileIndex walked_;
    bool miscounted_ = false;
};

}  // namespace

std::shared_ptr<const TileIndex> read_tlm(const Source& source, const Headers& headers) {
    if (headers.tlm.empty()) return nullptr;
    TileIndex parts;
    std::uint64_t offset = headers.tile_bytes.begin;
    for (const auto& [index, range] : headers.tlm) {
        ByteReader in(source, range, "TLM");
        const int sizes = in.left() > 0 ? in.byte() : 0;
        const int tile_bytes = sizes >> 4 & 3;
        const int length_bytes = (sizes & 0x40) != 0 ? 4 : 2;
        if (in.left() % (tile_bytes + length_bytes) != 0) return nullptr;
        while (in.left() > 0) {
            const std::size_t tile = tile_bytes == 0 ? parts.size() : in.number(tile_bytes);
            parts.push_back({tile, {offset, offset + in.number(length_bytes)}});
            offset = parts.back().bytes.end;
        }
    }
    return std::make_shared<TileIndex>(std::move(parts));
}

void read_tile_parts(const Source& source, Headers& headers, const ParseLimits& limits,
                     const std::vector<std::size_t>& tiles, bool partial) {
    TilePartReader reader(source, headers, tiles);
    try {
        reader.read_parts();
    } catch (const Error& error) {
        // What an unfinished download has not reached may be zeros, and so corrupt.
        if (!partial || (error.kind() != ErrorKind::cut_short && error.kind() != ErrorKind::corrupt)) throw;
        headers.warnings.push_back(fmt::format("the picture is incomplete ({})", error.what()));
        headers.is_truncated = true;
        headers.end = source.size();
    }
    reader.apply_markers(limits);
}

}  // namespace pelwave::detail
