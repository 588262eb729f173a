#include "codestream/headers.hpp"

#include "codestream/marker_reader.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// The contents of a header's PPM or PPT segments, by their index.
using PackedHeaders = std::map<int, std::vector<std::uint8_t>>;

std::vector<std::uint8_t> joined(const PackedHeaders& segments) {
    std::vector<std::uint8_t> bytes;
    for (const auto& [index, segment] : segments) bytes.insert(bytes.end(), segment.begin(), segment.end());
    return bytes;
}

class HeaderReader {
public:
    HeaderReader(const Source& source, ByteRange codestream, const ParseLimits& limits)
        : source_(source), limits_(limits), end_(codestream.end), in_(source, codestream, "the codestream") {}

    Headers read() {
        read_main_header();
        do {
            read_tile_part();
        } while (another_tile_part());
        headers_.end = in_.position();
        if (in_.left() > 0) warn(fmt::format("{} bytes after the end of the codestream are ignored", in_.left()));
        finish_tiles();
        return std::move(headers_);
    }

private:
    [[nodiscard]] const ImageSize& size() const { return headers_.parameters.size; }
    void warn(std::string text) { headers_.warnings.push_back(std::move(text)); }

    ByteRange take_segment() {
        const int length = in_.u16();
        if (length < 2)
            fail(ErrorKind::corrupt, "corrupt header: a segment of length {} at byte {}", length, in_.position());
        return in_.take(length - 2);
    }

    /// Reads marker segments up to and including the marker `last`.
    template <typename Handle>
    void read_segments(std::uint16_t last, Handle&& handle) {
        for (int code = in_.u16(); code != last; code = in_.u16()) {
            if (code < 0xFF30 || code >= marker::sot) {
                fail(ErrorKind::corrupt, "corrupt header: {:#06x} at byte {} is not a marker that belongs there", code,
                     in_.position() - 2);
            }
            if (code < 0xFF40) continue;  // These have no segment.
            if (code >= 0xFF70 && code <= 0xFF79) {
                fail(ErrorKind::unsupported, "the marker {:#06x} of JPEG 2000 Part 2 is not supported", code);
            }
            ByteReader segment(source_, take_segment(), "a marker segment");
            handle(static_cast<std::uint16_t>(code), segment);
        }
    }

    void read_comment(ByteReader& segment) {
        constexpr int latin_text = 1;
        if (segment.u16() != latin_text) return;
        std::string& text = headers_.comments.emplace_back();
        while (segment.left() > 0) {
            // Latin-1 to UTF-8.
            const int character = segment.byte();
            if (character >= 0x80) text.push_back(static_cast<char>(0xC0 | character >> 6));
            if (character != 0) text.push_back(static_cast<char>(character >= 0x80 ? character & 0xBF : character));
        }
    }

    void read_size() {
        if (in_.u16() != marker::soc || in_.u16() != marker::siz) {
            fail(ErrorKind::corrupt, "corrupt: the codestream does not start with the markers SOC and SIZ");
        }
        ByteReader segment(source_, take_segment(), "the SIZ segment");
        headers_.parameters.size = read_siz(segment);
        if ((size().rsiz & rsiz_part2) != 0 && (size().rsiz & 0x0FFF) != 0) {
            fail(ErrorKind::unsupported, "extensions of JPEG 2000 Part 2 (Rsiz {:#06x}) are not supported",
                 size().rsiz);
        }
        double samples = 0;
        for (const ComponentSize& component : size().components) {
            const Rect area = size().area.subsampled(component.dx, component.dy);
            samples += static_cast<double>(area.width()) * static_cast<double>(area.height());
        }
        check_limit(samples, limits_.samples, "samples");
        check_limit(static_cast<double>(size().tile_count() * size().components.size()), limits_.resolutions,
                    "tile-components");
        headers_.tile_parts.resize(size().tile_count());
    }

    void read_main_header() {
        read_size();
        CodingMarkers markers;
        PackedHeaders packed;
        read_segments(marker::sot, [&](std::uint16_t code, ByteReader& segment) {
            if (markers.read(code, segment, size())) return;
            if (code == marker::cap) headers_.parameters.ht_capabilities = read_cap(segment);
            if (code == marker::com) read_comment(segment);
            if (code == marker::ppm) segment.append_rest_to(packed[segment.byte()]);
        });
        if (!markers.has_defaults()) fail(ErrorKind::corrupt, "corrupt: the main header lacks COD or QCD");
        headers_.parameters.defaults = markers.applied_to({}, size());
        if (!packed.empty()) ppm_ = joined(packed);
    }

    /// PPM holds a length and the packet headers for each tile-part in turn.
    std::vector<std::uint8_t> next_from_ppm(const std::vector<std::uint8_t>& ppm) {
        const MemorySource all(ppm);
        const std::uint64_t left = ppm.size() - ppm_position_;
        ByteReader in(all, {ppm_position_, ppm.size()}, "PPM");
        const std::uint64_t length = left >= 4 ? in.u32() : 0;
        if (length + 4 > left) fail(ErrorKind::corrupt, "corrupt: PPM ends before the tile-parts do");
        const ByteSpan headers = all.memory().subspan(in.position(), length);
        ppm_position_ = in.position() + length;
        return {headers.begin(), headers.end()};
    }

    void read_tile_part() {
        const std::uint64_t start = in_.position() - 2;
        ByteReader sot(source_, take_segment(), "the SOT segment");
        const auto tile = static_cast<std::size_t>(sot.u16());
        const std::uint32_t length = sot.u32();
        const std::size_t index = sot.byte();
        const std::size_t declared_parts = sot.byte();
        if (tile >= headers_.tile_parts.size()) {
            fail(ErrorKind::corrupt, "corrupt: a part of tile {} in a picture of {} tiles", tile, size().tile_count());
        }
        std::vector<TilePart>& parts = headers_.tile_parts[tile];
        miscounted_ |= index != parts.size() || (declared_parts != 0 && index >= declared_parts);

        PackedHeaders packed;
        read_segments(marker::sod, [&](std::uint16_t code, ByteReader& segment) {
            if (code == marker::ppt) {
                segment.append_rest_to(packed[segment.byte()]);
            } else if (code != marker::plt && code != marker::com) {
                tile_markers_[tile].read(code, segment, size());
            }
        });
        // A length of 0 means "up to EOC".
        const std::uint64_t end = length == 0 ? std::max(end_ - 2, in_.position()) : start + length;
        if (end < in_.position())
            fail(ErrorKind::corrupt, "corrupt: a part of tile {} is shorter than its header", tile);

        TilePart& part = parts.emplace_back(TilePart{in_.take(end - in_.position()), std::nullopt});
        if (!packed.empty()) part.packet_headers = joined(packed);
        if (ppm_) part.packet_headers = next_from_ppm(*ppm_);
    }

    bool another_tile_part() {
        const int code = in_.u16();
        if (code == marker::sot || code == marker::eoc) return code == marker::sot;
        if (in_.left() == 0) fail(ErrorKind::cut_short, "cut short: the codestream has no end marker");
        fail(ErrorKind::corrupt, "corrupt: {:#06x} at byte {}, where a tile-part or the end marker should be", code,
             in_.position() - 2);
    }

    void finish_tiles() {
        for (std::size_t tile = 0; tile < headers_.tile_parts.size(); ++tile) {
            if (headers_.tile_parts[tile].empty()) {
                fail(ErrorKind::corrupt, "corrupt: tile {} of {} is missing", tile, headers_.tile_parts.size());
            }
        }
        Parameters& parameters = headers_.parameters;
        double copied = 0;
        for (const auto& [tile, markers] : tile_markers_) {
            TileParameters own = markers.applied_to(parameters.defaults, size());
            // Each tile copies what it inherits, so a few bytes a tile could otherwise ask for any amount of memory.
            copied += static_cast<double>(own.volumes.size());
            for (const ComponentParameters& component : own.components) {
                copied +=
                    static_cast<double>(component.quantisation.steps.size() + component.coding.precincts.size()) / 4;
            }
            check_limit(copied, limits_.resolutions, "tile parameters");
            if (own != parameters.defaults) parameters.tile_overrides[tile] = std::move(own);
        }
        if (miscounted_)
            warn("the tile-parts are numbered or counted wrongly; they are taken in the order of the file");
    }

    const Source& source_;
    const ParseLimits& limits_;
    std::uint64_t end_;
    ByteReader in_;
    Headers headers_;
    std::map<std::size_t, CodingMarkers> tile_markers_;
    std::optional<std::vector<std::uint8_t>> ppm_;
    std::uint64_t ppm_position_ = 0;
    bool miscounted_ = false;
};

}  // namespace

Headers read_headers(const Source& source, ByteRange codestream, const ParseLimits& limits) {
    return HeaderReader(source, codestream, limits).read();
}

void check_limit(double count, std::uint64_t limit, const char* what) {
    if (count > static_cast<double>(limit)) {
        fail(ErrorKind::limit, "the picture has {:.0f} {} or more, past the limit of {}", count, what, limit);
    }
}

}  // namespace pelwave::detail
