#include <cmath>
#include <numeric>
#include <set>

#include "codestream/boxes.hpp"
#include "codestream/colour_boxes.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// More are of no use to any reader, and each request weighs them all.
constexpr std::size_t most_colour_boxes = 16;

/// The bytes of each column's entries. Where the box has room for exactly another width, the depths are wrong.
std::vector<int> stored_widths(const std::vector<PaletteColumn>& columns, std::uint64_t entries, std::uint64_t bytes) {
    std::vector<int> widths;
    widths.reserve(columns.size());
    for (const PaletteColumn& column : columns) widths.push_back(divide_up(column.bits, 8));
    if (entries * std::accumulate(widths.begin(), widths.end(), 0) == bytes) return widths;
    for (const int width : {1, 2, 4}) {
        if (entries * columns.size() * width == bytes) widths.assign(columns.size(), width);
    }
    return widths;
}

/// Whether a stored entry has bits above the column's depth that are not its sign.
bool exceeds_depth(const PaletteColumn& column, std::uint64_t entry, int width) {
    if (column.bits >= 8 * width) return false;
    const std::uint64_t ones = (std::uint64_t{1} << (8 * width - column.bits)) - 1;
    return entry >> column.bits != 0 && !(column.is_signed && entry >> column.bits == ones);
}

std::vector<PaletteColumn> read_palette(ByteReader& in, std::vector<std::string>& warnings) {
    const std::uint64_t declared = in.u16();
    std::vector<PaletteColumn> columns(in.byte());
    for (PaletteColumn& column : columns) {
        const int depth = in.byte();
        column = {(depth & 0x7F) + 1, depth >= 0x80};
    }
    if (declared == 0 || columns.empty()) fail(ErrorKind::corrupt, "corrupt: the palette is empty");
    const std::vector<int> widths = stored_widths(columns, declared, in.left());
    const std::uint64_t entries = std::min(declared, in.left() / std::accumulate(widths.begin(), widths.end(), 0));
    if (entries == 0) fail(ErrorKind::corrupt, "corrupt: the palette has no entries");
    if (std::ranges::max(widths) > 4) {
        const int bits = std::ranges::max(columns, {}, &PaletteColumn::bits).bits;
        if (entries < declared) fail(ErrorKind::corrupt, "corrupt: the palette has no room for {} bits", bits);
        fail(ErrorKind::unsupported, "a palette of {} bits is past the 32 that are supported", bits);
    }
    if (entries < declared) {
        warnings.push_back(fmt::format("the palette has only {} of its {} entries, and the last stands for the rest",
                                       entries, declared));
    }

    // Columns of one depth are misdeclared together.
    std::set<int> wrong_depths;
    for (std::uint64_t entry = 0; entry < entries; ++entry) {
        for (std::size_t c = 0; c < columns.size(); ++c) {
            const std::uint32_t stored = columns[c].entries.emplace_back(in.number(widths[c]));
            if (widths[c] != divide_up(columns[c].bits, 8) || exceeds_depth(columns[c], stored, widths[c]))
                wrong_depths.insert(columns[c].bits);
        }
    }
    if (!wrong_depths.empty()) {
        warnings.push_back(
            fmt::format("the palette's entries do not have the {} bits that it declares, and are read as stored",
                        *wrong_depths.begin()));
    }
    for (std::size_t c = 0; c < columns.size(); ++c) {
        PaletteColumn& column = columns[c];
        if (wrong_depths.contains(column.bits)) column.bits = 8 * widths[c];
        if (!column.is_signed) continue;
        const int spare = 32 - column.bits;
        for (std::uint32_t& entry : column.entries) entry = static_cast<std::int32_t>(entry << spare) >> spare;
    }
    return columns;
}

std::vector<ChannelSource> read_mapping(ByteReader& in) {
    std::vector<ChannelSource> mapping;
    while (in.left() > 0) {
        if (mapping.size() == max_components)
            fail(ErrorKind::corrupt, "corrupt: the boxes map more than {} channels", max_components);
        const int component = in.u16();
        const bool uses_palette = in.byte() != 0;
        const int column = in.byte();
        mapping.push_back({component, uses_palette ? column : -1});
    }
    return mapping;
}

std::vector<ChannelDefinition> read_definitions(ByteReader& in, std::vector<std::string>& warnings) {
    const std::size_t declared = in.u16();
    std::vector<ChannelDefinition> definitions;
    while (definitions.size() < declared && in.left() >= 6) definitions.push_back({in.u16(), in.u16(), in.u16()});
    if (definitions.empty()) fail(ErrorKind::corrupt, "corrupt: the channel definition box is empty");
    if (definitions.size() < declared) {
        warnings.push_back(
            fmt::format("the channel definition box has only {} of its {} entries", definitions.size(), declared));
    }
    return definitions;
}

void read_image_header(ByteReader& in, FileStructure& file) {
    const std::size_t height = in.u32();
    const std::size_t width = in.u32();
    file.declared_components = in.u16();
    file.declared_extent = Extent{width, height};
    constexpr int depths_differ = 255;
    if (const int depth = in.byte(); depth != depths_differ) file.labels.depths = {depth};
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
    HeaderLabels& labels = file.labels;
    if (type == "ihdr" && !file.declared_extent) read_image_header(content, file);
    if (type == "bpcc" && labels.depths.empty()) {
        while (content.left() > 0 && labels.depths.size() <= max_components) labels.depths.push_back(content.byte());
    }
    if (type == "colr" && labels.colours.size() < most_colour_boxes) labels.colours.push_back(read_colour_box(content));
    if (type == "pclr" && file.palette.empty()) file.palette = read_palette(content, file.warnings);
    if (type == "cmap" && file.mapping.empty()) file.mapping = read_mapping(content);
    if (type == "cdef" && file.definitions.empty()) file.definitions = read_definitions(content, file.warnings);
    // The resolution of the capture goes before that for display.
    if (type == "resc" || (type == "resd" && !file.metadata.resolution)) {
        if (const auto resolution = read_resolution(content)) file.metadata.resolution = resolution;
    }
}

}  // namespace pelwave::detail
