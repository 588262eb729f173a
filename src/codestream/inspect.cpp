#include <pelwave/inspect.hpp>
#include <pelwave/reader.hpp>

#include <algorithm>
#include <array>

#include "codestream/channels.hpp"
#include "codestream/file_info.hpp"
#include "codestream/packet_census.hpp"
#include "codestream/tile_container.hpp"
#include "support/band_order.hpp"

namespace pelwave {

using namespace detail;

namespace {

Extent extent_of(SizeLog2 size) {
    return {std::size_t{1} << size.width, std::size_t{1} << size.height};
}

BlockCoder coder_of(std::uint8_t style) {
    if ((style & block_style::mixed) != 0) return BlockCoder::mixed;
    return (style & block_style::ht) != 0 ? BlockCoder::ht : BlockCoder::mq;
}

}  // namespace

std::string_view to_string(Progression order) {
    return std::array{"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"}.at(static_cast<std::size_t>(order));
}

std::string_view to_string(Container container) {
    return std::array{"bare", "jph", "jp2"}.at(static_cast<std::size_t>(container));
}

std::string_view to_string(BlockCoder coder) {
    return std::array{"ht", "mq", "mixed"}.at(static_cast<std::size_t>(coder));
}

FileInfo inspect(const Source& source, const ParseLimits& limits) {
    return inspect(source, limits, false);
}

FileInfo inspect(const Source& source, const ParseLimits& limits, bool partial) {
    if (may_be_tile_container(source)) return Reader(borrowed(source), {partial, limits}).header();
    const FileStructure structure = read_structure(source, limits);
    Headers headers = read_headers(source, structure.codestream, limits, partial);
    try {
        const DeclaredCounts declared = check_counts(headers.parameters, limits, tiles_of(headers));
        const auto lack =
            headers.is_truncated ? std::nullopt : lack_of_packets(source, headers, limits, declared, declared.samples);
        if (lack) headers.warnings.push_back(*lack);
    } catch (const Error& error) {
        // These limits bind only the tiles that are decoded.
        if (error.kind() != ErrorKind::limit) throw;
    }
    return file_info(source, structure, headers);
}

std::vector<std::string> detail::codestream_warnings(const Source& source, const FileStructure& structure,
                                                     const Headers& headers) {
    std::vector<std::string> warnings = headers.warnings;
    const auto box = std::ranges::find(structure.boxes, "jp2c", &BoxInfo::type);
    if (box != structure.boxes.end() && box->bytes > source.size() - box->offset && !headers.tiles.empty() &&
        !headers.is_truncated) {
        warnings.emplace_back("the codestream is shorter than its box says");
    }
    return warnings;
}

ComponentCodingInfo detail::coding_info(const ComponentParameters& component) {
    const auto& [coding, quantisation, roi_shift] = component;
    ComponentCodingInfo info{coding.levels, extent_of(coding.block), coding.style, coding.reversible};
    for (const SizeLog2 precinct : coding.precincts) info.precincts.push_back(extent_of(precinct));
    info.quantisation_style = static_cast<int>(quantisation.style);
    info.guard_bits = quantisation.guard_bits;
    for (int band = 0; band < band_count(coding.levels); ++band) {
        const QuantiserStep step = quantisation.step(band);
        info.steps.push_back(static_cast<std::uint16_t>(std::max(step.exponent, 0) << 11 | step.mantissa));
    }
    info.roi_shift = roi_shift;
    return info;
}

FileInfo detail::file_info(const Source& source, const FileStructure& structure, const Headers& headers) {
    const ImageSize& size = headers.parameters.size;
    const TileParameters& defaults = headers.parameters.defaults;
    const ComponentCoding& coding = defaults.components[0].coding;

    FileInfo info;
    info.container = structure.container;
    info.bytes = source.size();
    info.extent = size.area.extent();
    info.origin = {static_cast<std::size_t>(size.area.x0), static_cast<std::size_t>(size.area.y0)};
    info.components = size.component_infos();
    const Channels channels = channels_of(structure, headers);
    info.channels = channels.infos;
    for (const ChannelSource& from : channels.sources) {
        ChannelMapping& mapping = info.mapping.emplace_back(ChannelMapping{from.component});
        if (from.column >= 0) mapping.palette = structure.palette[from.column].entries;
    }
    info.palette_entries = channels.palette_entries;
    info.metadata = structure.metadata;
    channels.describe(info.metadata);
    info.brand = structure.brand;
    info.boxes = structure.boxes;
    info.capabilities = size.rsiz;
    info.colour_space = channels.label.name;
    info.tile = size.first_tile.extent();
    info.tile_origin = {static_cast<std::size_t>(size.first_tile.x0), static_cast<std::size_t>(size.first_tile.y0)};
    info.tiles = size.tile_count();
    info.coder = coder_of(coding.style);
    info.reversible = coding.reversible;
    info.colour_transform = defaults.colour_transform;
    info.levels = coding.levels;
    info.layers = defaults.layers;
    info.order = defaults.order;
    info.block = extent_of(coding.block);
    for (int resolution = 0; resolution <= coding.levels; ++resolution) {
        info.precincts.push_back(extent_of(coding.precinct(resolution)));
    }
    info.block_style = coding.style;
    info.guard_bits = defaults.components[0].quantisation.guard_bits;
    info.ht_capabilities = headers.parameters.ht_capabilities;
    info.changes_order = !defaults.volumes.empty();
    info.sop = defaults.sop;
    info.eph = defaults.eph;
    info.tlm = !headers.tlm.empty();
    for (const auto& [index, tile] : headers.tiles) {
        info.plt |= !tile.packet_lengths.empty();
        info.tile_parts += tile.parts.size();
        for (const TilePart& part : tile.parts)
            info.largest_tile_part = std::max(info.largest_tile_part, 14 + part.body.size());
    }
    info.comments = headers.comments;
    info.is_truncated = headers.is_truncated;
    const std::vector<std::string> own = codestream_warnings(source, structure, headers);
    for (const std::vector<std::string>* warnings : {&structure.warnings, &channels.warnings, &own}) {
        info.warnings.insert(info.warnings.end(), warnings->begin(), warnings->end());
    }
    return info;
}

}  // namespace pelwave
