#include "codestream/boxes.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr std::array<std::uint8_t, 12> box_signature{0, 0, 0, 12, 'j', 'P', ' ', ' ', '\r', '\n', 0x87, '\n'};
constexpr std::array<std::uint8_t, 4> bare_signature{0xFF, 0x4F, 0xFF, 0x51};

constexpr std::uint32_t srgb = 16;
constexpr std::uint32_t grey = 17;
constexpr std::uint32_t sycc = 18;

constexpr std::uint32_t tag(std::string_view name) {
    std::uint32_t value = 0;
    for (const char letter : name) value = value << 8 | static_cast<std::uint8_t>(letter);
    return value;
}

/// A source shorter than the signature matches if it could be its start.
bool starts_like(const Source& source, ByteSpan signature) {
    std::array<std::uint8_t, box_signature.size()> first{};
    const std::span start = std::span(first).first(std::min<std::uint64_t>(source.size(), signature.size()));
    source.read(0, start);
    return !start.empty() && std::equal(start.begin(), start.end(), signature.begin());
}

struct BoxHeader {
    std::uint32_t type;
    ByteRange content;
};

BoxHeader take_box(ByteReader& in) {
    const std::uint64_t start = in.position();
    std::uint64_t length = in.u32();
    const std::uint32_t type = in.u32();
    if (length == 0) return {type, in.take(in.left())};
    if (length == 1) length = in.number(8);
    const std::uint64_t header = in.position() - start;
    if (length < header) fail(ErrorKind::corrupt, "corrupt: the box at byte {} has a length of {}", start, length);
    return {type, in.take(length - header)};
}

std::string read_colour_space(ByteReader& in) {
    const int method = in.byte();
    in.take(2);
    if (method != 1) return method <= 3 ? "ICC profile" : "other";
    switch (in.u32()) {
        case srgb: return "sRGB";
        case grey: return "grey";
        case sycc: return "sYCC";
        default: return "other";
    }
}

bool read_whether_reordered(ByteReader& in) {
    for (int count = in.u16(); count > 0; --count) {
        const int channel = in.u16();
        const bool is_colour = in.u16() == 0;
        if (const int colour = in.u16(); is_colour && colour != 0 && colour != channel + 1) return true;
    }
    return false;
}

void read_header_box(const Source& source, ByteRange content, FileStructure& file) {
    for (ByteReader in(source, content, "the header box"); in.left() > 0;) {
        const BoxHeader box = take_box(in);
        ByteReader fields(source, box.content, "a box");
        if (box.type == tag("colr") && file.colour_space.empty()) file.colour_space = read_colour_space(fields);
        if (box.type == tag("pclr")) file.has_palette = true;
        if (box.type == tag("cdef")) file.reorders_channels = read_whether_reordered(fields);
    }
}

template <typename Body>
void put_box(ByteVector& out, std::string_view type, Body&& body) {
    const std::size_t start = out.size();
    put_number(out, tag(type), 8);
    body();
    set_number(out, start, out.size() - start, 4);
}

void put_header_box(ByteVector& out, const Parameters& parameters, bool is_ycbcr) {
    const ImageSize& size = parameters.size;
    const std::size_t components = size.components.size();
    const std::size_t colours = components < 3 ? 1 : 3;
    put_box(out, "ihdr", [&] {
        put_number(out, size.area.height(), 4);
        put_number(out, size.area.width(), 4);
        put_number(out, components, 2);
        put_number(out, (size.components[0].is_signed ? 0x80 : 0) | (size.components[0].bits - 1), 1);
        out.push_back(7);                       // The only compression type.
        out.push_back(components > 4 ? 1 : 0);  // Whether the colour space is only a guess.
        out.push_back(0);                       // No rights box.
    });
    put_box(out, "colr", [&] {
        out.insert(out.end(), {1, 0, 0});
        put_number(out, is_ycbcr ? sycc : colours == 3 ? srgb : grey, 4);
    });
    if (components != colours + 1) return;
    put_box(out, "cdef", [&] {
        put_number(out, components, 2);
        for (std::size_t channel = 0; channel < components; ++channel) {
            put_number(out, channel, 2);
            put_number(out, channel < colours ? 0 : 1, 2);
            put_number(out, channel < colours ? channel + 1 : 0, 2);
        }
    });
}

}  // namespace

FileStructure read_structure(const Source& source) {
    if (source.size() == 0) fail(ErrorKind::cut_short, "the file is empty");
    if (starts_like(source, bare_signature)) return {Container::bare, {0, source.size()}};
    if (!starts_like(source, box_signature)) {
        fail(ErrorKind::unsupported, "not JPEG 2000: it starts as neither a codestream nor a JP2 or JPH file does");
    }
    FileStructure file{Container::jp2, {}};
    for (ByteReader in(source, {0, source.size()}, "the file's boxes");;) {
        const BoxHeader box = take_box(in);
        if (box.type == tag("ftyp") && ByteReader(source, box.content, "the file type box").u32() == tag("jph ")) {
            file.container = Container::jph;
        }
        if (box.type == tag("jp2h")) read_header_box(source, box.content, file);
        if (box.type == tag("jp2c")) {
            file.codestream = box.content;
            return file;
        }
    }
}

void put_boxes(ByteVector& out, const Parameters& parameters, Container container, bool is_ycbcr) {
    const std::uint32_t brand = tag(container == Container::jph ? "jph " : "jp2 ");
    out.insert(out.end(), box_signature.begin(), box_signature.end());
    put_box(out, "ftyp", [&] {
        for (const std::uint32_t field : {brand, 0U, brand}) put_number(out, field, 4);
    });
    put_box(out, "jp2h", [&] { put_header_box(out, parameters, is_ycbcr); });
    put_box(out, "jp2c", [] {});
}

void set_codestream_length(ByteVector& out, std::size_t boxes_end, std::uint64_t length) {
    // A length of 0 means "to the end of the file".
    set_number(out, boxes_end - 8, length + 8 > UINT32_MAX ? 0 : length + 8, 4);
}

}  // namespace pelwave::detail

bool pelwave::is_jpeg2000(const Source& source) {
    return detail::starts_like(source, detail::bare_signature) || detail::starts_like(source, detail::box_signature);
}
