#include <cmath>
#include <map>

#include "codestream/box_types.hpp"
#include "codestream/boxes.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

std::pair<ColourSpace, std::string> enumerated_colours(std::uint32_t number) {
    switch (number) {
        case enumerated_space::srgb: return {ColourSpace::rgb, "sRGB"};
        case enumerated_space::grey: return {ColourSpace::grey, "grey"};
        case enumerated_space::sycc: return {ColourSpace::sycc, "sYCC"};
        case enumerated_space::cmyk: return {ColourSpace::cmyk, "CMYK"};
        default: break;
    }
    static const std::map<std::uint32_t, const char*> names{
        {0, "bi-level"}, {1, "YCbCr(1)"},  {3, "YCbCr(2)"}, {4, "YCbCr(3)"},     {9, "PhotoYCC"},
        {11, "CMY"},     {13, "YCCK"},     {14, "CIELab"},  {15, "bi-level(2)"}, {19, "CIEJab"},
        {20, "e-sRGB"},  {21, "ROMM-RGB"}, {24, "e-sYCC"}};
    const auto found = names.find(number);
    return {ColourSpace::other, found != names.end() ? found->second : fmt::format("number {}", number)};
}

ColourSpace profile_colours(const std::vector<std::uint8_t>& profile) {
    constexpr std::ptrdiff_t header_bytes = 128;
    if (std::ssize(profile) < header_bytes) return ColourSpace::other;
    const std::string space(profile.begin() + 16, profile.begin() + 20);
    if (space == "RGB ") return ColourSpace::rgb;
    return space == "GRAY" ? ColourSpace::grey : space == "CMYK" ? ColourSpace::cmyk : ColourSpace::other;
}

/// A JPX file may describe its colours in several ways. The first that pelwave can apply counts.
void read_colours(ByteReader& in, FileStructure& file) {
    Metadata& metadata = file.metadata;
    if (colour_count(metadata.colour_space) > 0) return;
    const int method = in.byte();
    in.take(2);
    std::pair<ColourSpace, std::string> found{ColourSpace::other, "a vendor's own"};
    std::vector<std::uint8_t> profile;
    if (method == colour_method::enumerated) {
        found = enumerated_colours(in.u32());
    } else if (method == colour_method::restricted_icc || method == colour_method::any_icc) {
        in.append_rest_to(profile);
        found = {profile_colours(profile), "ICC profile"};
    } else if (method == colour_method::parameterised) {
        const std::array codes{in.u16(), in.u16(), in.u16()};
        found.second = fmt::format("H.273 primaries {}, transfer {}, matrix {}", codes[0], codes[1], codes[2]);
    }
    if (found.first == ColourSpace::other && !file.colour_space.empty()) return;
    std::tie(metadata.colour_space, file.colour_space) = found;
    metadata.icc_profile = std::move(profile);
}

std::vector<PaletteColumn> read_palette(ByteReader& in) {
    const int entries = in.u16();
    std::vector<PaletteColumn> columns(in.byte());
    if (entries == 0 || columns.empty()) fail(ErrorKind::corrupt, "corrupt: the palette is empty");
    for (PaletteColumn& column : columns) {
        const int depth = in.byte();
        column = {(depth & 0x7F) + 1, depth >= 0x80};
        if (column.bits > 32)
            fail(ErrorKind::unsupported, "a palette of {} bits is past the 32 that are supported", column.bits);
    }
    for (int entry = 0; entry < entries; ++entry) {
        for (PaletteColumn& column : columns) {
            const int spare = 64 - column.bits;
            const std::uint64_t high = in.number(divide_up(column.bits, 8)) << spare;
            column.entries.push_back(static_cast<std::uint32_t>(
                column.is_signed ? static_cast<std::uint64_t>(static_cast<std::int64_t>(high) >> spare)
                                 : high >> spare));
        }
    }
    return columns;
}

std::vector<ChannelSource> read_mapping(ByteReader& in) {
    std::vector<ChannelSource> mapping;
    while (in.left() > 0) {
        if (mapping.size() == max_components)
            fail(ErrorKind::limit, "the boxes map more than {} channels", max_components);
        const int component = in.u16();
        const bool uses_palette = in.byte() != 0;
        const int column = in.byte();
        mapping.push_back({component, uses_palette ? column : -1});
    }
    return mapping;
}

std::vector<ChannelDefinition> read_definitions(ByteReader& in) {
    std::vector<ChannelDefinition> definitions;
    for (int count = in.u16(); count > 0; --count) definitions.push_back({in.u16(), in.u16(), in.u16()});
    return definitions;
}

std::optional<Resolution> read_resolution(ByteReader& in) {
    const std::array parts{in.u16(), in.u16(), in.u16(), in.u16()};
    if (std::ranges::count(parts, 0) > 0) return std::nullopt;
    const double y = std::pow(10.0, static_cast<std::int8_t>(in.byte())) * parts[0] / parts[1];
    const double x = std::pow(10.0, static_cast<std::int8_t>(in.byte())) * parts[2] / parts[3];
    return Resolution{x, y};
}

}  // namespace

void read_header_box(std::string_view type, ByteReader& content, FileStructure& file) {
    if (type == "ihdr") {
        const std::size_t height = content.u32();
        file.declared_extent = Extent{content.u32(), height};
        file.declared_components = content.u16();
    }
    if (type == "colr") read_colours(content, file);
    if (type == "pclr" && file.palette.empty()) file.palette = read_palette(content);
    if (type == "cmap" && file.mapping.empty()) file.mapping = read_mapping(content);
    if (type == "cdef" && file.definitions.empty()) file.definitions = read_definitions(content);
    // The resolution of the capture goes before that for display.
    if (type == "resc" || (type == "resd" && !file.metadata.resolution)) {
        if (const auto resolution = read_resolution(content)) file.metadata.resolution = resolution;
    }
}

}  // namespace pelwave::detail
