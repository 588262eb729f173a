#include "io/raster_header.hpp"

#include <cctype>
#include <charconv>
#include <cmath>

#include "io/rows.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr std::size_t longest_word = 256;

void set_maximum(RasterHeader& header, std::uint32_t maximum) {
    if (maximum < 1 || maximum > 65535) {
        fail(ErrorKind::corrupt, "corrupt {}: the largest value is {}, but must be 1 to 65535", header.form, maximum);
    }
    header.maximum = maximum;
    header.sample = Format::integer(bit_length(maximum));
    if (maximum == header.sample.maximum()) return;
    header.warnings.push_back(
        fmt::format("the largest value {} is not carried over: the samples are kept as they are, as {} bits", maximum,
                    header.sample.bits()));
}

void read_pnm_fields(RasterText& text, int kind, RasterHeader& header) {
    header.is_text = kind <= 3;
    header.is_bitmap = kind % 3 == 1;
    header.components = kind % 3 == 0 ? 3 : 1;
    header.extent = {text.number("the width"), text.number("the height")};
    set_maximum(header, header.is_bitmap ? 1 : text.number("the largest value"));
}

void apply_tuple_type(const std::string& type, RasterHeader& header) {
    constexpr std::string_view suffix = "_ALPHA";
    const bool has_alpha = type.ends_with(suffix);
    const std::string colours = type.substr(0, type.size() - (has_alpha ? suffix.size() : 0));
    ColourSpace space = ColourSpace::other;
    if (colours == "GRAYSCALE" || colours == "BLACKANDWHITE") space = ColourSpace::grey;
    if (colours == "RGB") space = ColourSpace::rgb;
    if (colours == "CMYK") space = ColourSpace::cmyk;
    const bool fits = header.components >= std::max(colour_count(space), 1) + (has_alpha ? 1U : 0U);
    if (fits && !type.empty())
        header.metadata = {.colour_space = space, .alpha = has_alpha ? Alpha::straight : Alpha::none};
    if (!type.empty() && (!fits || (space == ColourSpace::other && colours != "BANDS")))
        header.warnings.push_back(fmt::format("the tuple type {} is not carried over", type));
}

void read_pam_fields(RasterText& text, RasterHeader& header) {
    header.extent = {0, 0};
    header.components = 0;
    std::uint32_t maximum = 0;
    std::string tuple_type;
    for (std::string key; (key = text.word("a keyword")) != "ENDHDR";) {
        if (key == "WIDTH") {
            header.extent.width = text.number("the width");
        } else if (key == "HEIGHT") {
            header.extent.height = text.number("the height");
        } else if (key == "DEPTH") {
            header.components = text.number("the depth");
        } else if (key == "MAXVAL") {
            maximum = text.number("the largest value");
        } else if (key == "TUPLTYPE") {
            tuple_type = text.rest_of_line();
        } else {
            fail(ErrorKind::corrupt, "corrupt PAM: the header has a line that is none of its fields, before ENDHDR");
        }
    }
    if (header.components == 0) fail(ErrorKind::corrupt, "corrupt PAM: the header gives no depth");
    set_maximum(header, maximum);
    apply_tuple_type(tuple_type, header);
}

void read_pfm_fields(RasterText& text, int kind, RasterHeader& header) {
    header.components = kind == 'F' ? 3 : 1;
    header.sample = Format(SampleType::f32);
    header.bottom_up = true;
    header.extent = {text.number("the width"), text.number("the height")};
    const std::string word = text.word("the scale");
    const char* const end = word.data() + word.size();
    double scale = 0;
    if (std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), end, scale).ptr != end || !std::isnormal(scale)) {
        fail(ErrorKind::corrupt, "corrupt PFM: the scale is not a number with a sign, which tells the byte order");
    }
    header.big_endian = scale > 0;
    if (std::abs(scale) != 1)
        header.warnings.push_back(fmt::format("the scale {} is neither applied nor carried over", std::abs(scale)));
}

void read_pgx_fields(RasterText& text, ByteReader& in, RasterHeader& header) {
    const std::string order{static_cast<char>(text.next_mark()), static_cast<char>(in.byte())};
    if (order != "ML" && order != "LM") fail(ErrorKind::corrupt, "corrupt PGX: the byte order is neither ML nor LM");
    header.big_endian = order == "ML";
    const int sign = text.next_mark();
    if (sign != '+' && sign != '-') in.seek(in.position() - 1);
    const std::uint32_t bits = text.number("the depth");
    if (bits < 1 || bits > 32) fail(ErrorKind::unsupported, "PGX of {} bits is not supported, only of 1 to 32", bits);
    header.sample = Format::integer(static_cast<int>(bits), sign == '-');
    header.maximum = header.sample.maximum();
    header.extent = {text.number("the width"), text.number("the height")};
}

}  // namespace

std::uint32_t RasterText::number(const char* name) {
    std::uint64_t value = 0;
    int character = next_mark();
    for (; std::isdigit(character) != 0; character = in_.left() > 0 ? in_.byte() : ' ') {
        value = value * 10 + (character - '0');
        if (value > UINT32_MAX) fail(ErrorKind::corrupt, "corrupt {}: {} is too large", form_, name);
    }
    last_space_ = character == '#' ? skip_comment() : character;
    if (std::isspace(last_space_) == 0) fail(ErrorKind::corrupt, "corrupt {}: {} is not a whole number", form_, name);
    return static_cast<std::uint32_t>(value);
}

std::string RasterText::word(const char* name) {
    std::string text;
    for (last_space_ = next_mark(); std::isspace(last_space_) == 0; last_space_ = in_.byte()) {
        text += static_cast<char>(last_space_);
        if (text.size() > longest_word) fail(ErrorKind::corrupt, "corrupt {}: {} is too long", form_, name);
    }
    return text;
}

int RasterText::next_mark() {
    int character = ' ';
    while (std::isspace(character) != 0) {
        character = in_.byte();
        if (character == '#') character = skip_comment();
    }
    return character;
}

std::string RasterText::rest_of_line() {
    std::string text;
    while (last_space_ != '\n' && last_space_ != '\r') {
        last_space_ = in_.byte();
        const bool counts = std::isgraph(last_space_) != 0 || (last_space_ == ' ' && !text.empty());
        if (counts && text.size() < longest_word) text += static_cast<char>(last_space_);
    }
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

int RasterText::skip_comment() {
    int character = '#';
    while (character != '\n' && character != '\r') character = in_.byte();
    return character;
}

std::uint64_t RasterHeader::stored_row_bytes() const {
    if (is_text) return extent.width * components;
    // Past the limit of components, any size that does not overflow will do.
    return is_bitmap ? divide_up(extent.width, 8)
                     : extent.width * std::min<std::size_t>(components, 1 << 16) * sample.pixel_bytes();
}

RasterHeader read_raster_header(const Source& source) {
    ByteReader in(source, {0, source.size()}, "the picture's header");
    if (in.byte() != 'P') in.take(byte_order_mark.size());
    const int kind = in.byte();
    RasterHeader header{.form = kind == '7' ? "PAM" : kind == 'G' ? "PGX" : std::isdigit(kind) != 0 ? "PNM" : "PFM"};
    RasterText text(in, header.form);
    if (kind == '7') {
        read_pam_fields(text, header);
    } else if (kind == 'G') {
        read_pgx_fields(text, in, header);
    } else if (std::isdigit(kind) != 0) {
        read_pnm_fields(text, kind - '0', header);
    } else {
        read_pfm_fields(text, kind, header);
    }
    if (header.extent.width == 0 || header.extent.height == 0) {
        fail(ErrorKind::corrupt, "corrupt {}: the size is {}x{}", header.form, header.extent.width,
             header.extent.height);
    }
    if (kind != '7') header.metadata = usual_meaning(static_cast<int>(header.components));
    header.end = in.position();
    header.last_space = text.last_space();
    return header;
}

}  // namespace pelwave::detail
