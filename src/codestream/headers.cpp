#include "codestream/headers.hpp"

#include <array>
#include <utility>

#include <pelwave/text.hpp>

#include "codestream/decode_window.hpp"
#include "codestream/marker_reader.hpp"
#include "codestream/segment_reader.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// The standard asks for Latin text, but most writers put UTF-8 there, ours too. Other bytes are taken for Latin-1.
std::string comment_in_utf8(std::string_view bytes) {
    std::string text;
    for (std::string_view rest = bytes; !rest.empty();) {
        const std::size_t length = first_code_point(rest).bytes;
        if (length > 0) {
            text += rest.substr(0, length);
        } else {
            text +=
                {static_cast<char>(0xC0 | static_cast<std::uint8_t>(rest[0]) >> 6), static_cast<char>(rest[0] & 0xBF)};
        }
        rest.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text;
}

void read_comment(ByteReader& segment, std::vector<std::string>& comments) {
    constexpr int latin_text = 1;
    if (segment.u16() != latin_text) return;
    std::string text = segment.text(segment.left());
    std::erase(text, '\0');
    comments.push_back(comment_in_utf8(text));
}

/// T.801, table A-2. The low bits of other streams name their profile.
void refuse_extensions(std::uint16_t rsiz) {
    constexpr std::array names{"variable DC offsets",
                               "variable dead zones",
                               "trellis-coded quantisation",
                               "visual masking",
                               "single-sample overlap",
                               "arbitrary decompositions",
                               "custom wavelets",
                               "custom wavelets",
                               "multiple component transforms",
                               "",
                               "regions of interest of any shape",
                               "quantisation by precinct"};
    if (const unsigned used = rsiz & 0x0FFFU & ~unsigned{rsiz_nlt}; (rsiz & rsiz_part2) != 0 && used != 0) {
        fail(ErrorKind::unsupported, "the codestream uses {} (JPEG 2000 Part 2), which pelwave does not support",
             names.at(std::countr_zero(used)));
    }
}

ImageSize read_size(const Source& source, ByteReader& in, const ParseLimits& limits) {
    if (in.u16() != marker::soc || in.u16() != marker::siz) {
        fail(ErrorKind::corrupt, "corrupt: the codestream does not start with the markers SOC and SIZ");
    }
    ByteReader segment(source, take_segment(in), "the SIZ segment");
    ImageSize size = read_siz(segment);
    refuse_extensions(size.rsiz);
    double samples = 0;
    for (const ComponentSize& component : size.components) {
        const Rect area = size.area.subsampled(component.dx, component.dy);
        samples += static_cast<double>(area.width()) * static_cast<double>(area.height());
    }
    const auto tiles = static_cast<double>(size.tile_count());
    const auto components = static_cast<double>(size.components.size());
    check_limit(samples, limits.samples, "samples", "samples");
    check_limit(tiles, limits.tiles, "tiles", "tiles");
    check_limit(components, limits.components, "components", "components");
    check_limit(tiles * components, limits.resolutions, "tile-components", "resolutions");
    return size;
}

}  // namespace

void note_truncation(Headers& headers, const Error& damage, bool partial) {
    if (!partial) fail(damage.kind(), "{}{}", damage.what(), partial_advice);
    if (!std::exchange(headers.is_truncated, true))
        headers.warnings.push_back(fmt::format("the picture is incomplete ({})", damage.what()));
}

Headers read_main_header(const Source& source, ByteRange codestream, const ParseLimits& limits, bool partial) {
    // Some writers get the length of the codestream's box wrong, so only the file's end stops the reading.
    ByteReader in(source, {codestream.begin, source.size()}, "the codestream");
    Headers headers;
    ImageSize& size = headers.parameters.size = read_size(source, in, limits);
    CodingMarkers markers;
    PackedHeaders packed;
    std::map<int, Nonlinearity> nonlinearities;
    const auto read_segment = [&](std::uint16_t code, ByteReader& segment) {
        if (markers.read(code, segment, size)) return;
        if (code == marker::cap) headers.parameters.ht_capabilities = read_cap(segment);
        if (code == marker::com || code == marker::crg)
            headers.remarks.push_back({segment.position() - 4, in.position()});
        if (code == marker::com) read_comment(segment, headers.comments);
        if (code == marker::ppm) segment.append_rest_to(packed[segment.byte()]);
        if (code == marker::nlt) read_nlt(segment, nonlinearities);
        if (code == marker::tlm) {
            const int index = segment.byte();
            headers.tlm[index] = segment.take(segment.left());
        }
    };
    try {
        read_segments(source, in, marker::sot, read_segment);
    } catch (const Error& error) {
        if (!partial || error.kind() != ErrorKind::cut_short || !markers.has_defaults()) throw;
        note_truncation(headers, error, partial);
    }
    if (!markers.has_defaults()) fail(ErrorKind::corrupt, "corrupt: the main header lacks COD or QCD");
    apply_nonlinearities(nonlinearities, size);
    headers.parameters.defaults = markers.applied_to({}, size);
    if (!packed.empty()) headers.ppm = std::make_shared<std::vector<std::uint8_t>>(joined(packed));
    headers.tile_bytes = {in.position() - 2, std::max(codestream.end, in.position())};
    return headers;
}

Headers read_headers(const Source& source, ByteRange codestream, const ParseLimits& limits, bool partial) {
    Headers headers = read_main_header(source, codestream, limits, partial);
    if (headers.is_truncated) return headers;
    read_tile_parts(source, headers, limits, DecodeWindow().tiles(headers.parameters.size), partial);
    return headers;
}

void check_limit(double count, std::uint64_t limit, const char* what, const char* name) {
    if (count > static_cast<double>(limit)) {
        fail(ErrorKind::limit, "the picture has {:.0f} {} or more, past the limit of {} (limits.{})", count, what,
             limit, name);
    }
}

}  // namespace pelwave::detail
