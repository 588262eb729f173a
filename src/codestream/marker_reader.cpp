#include "codestream/marker_reader.hpp"

#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

template <typename Number>
Number checked(Number value, std::int64_t least, std::int64_t most, const char* name) {
    if (static_cast<std::int64_t>(value) < least || static_cast<std::int64_t>(value) > most) {
        fail(ErrorKind::corrupt, "corrupt header: {} is {}, but must be {} to {}", name, value, least, most);
    }
    return value;
}

std::size_t read_component_index(ByteReader& in, const ImageSize& size) {
    return checked(in.number(size.component_index_bytes()), 0, std::ssize(size.components) - 1, "a component's index");
}

Progression read_order(ByteReader& in) {
    return static_cast<Progression>(checked(in.byte(), 0, 4, "the progression order"));
}

ComponentCoding read_component_coding(ByteReader& in, bool has_precincts) {
    ComponentCoding coding;
    coding.levels = checked(in.byte(), 0, max_levels, "the number of wavelet levels");
    coding.block.width = checked(in.byte() + 2, 2, 10, "the block width's exponent");
    coding.block.height = checked(in.byte() + 2, 2, 12 - coding.block.width, "the block height's exponent");
    coding.style = in.byte();
    if ((coding.style & block_style::mixed) != 0 && (coding.style & block_style::ht) == 0) {
        fail(ErrorKind::corrupt, "corrupt header: the block style {:#04x} is reserved", coding.style);
    }
    const int wavelet = in.byte();
    if (wavelet > 1) fail(ErrorKind::unsupported, "custom wavelets (JPEG 2000 Part 2) are not supported");
    coding.reversible = wavelet == 1;
    for (int resolution = 0; has_precincts && resolution <= coding.levels; ++resolution) {
        const int both = in.byte();
        const int least = resolution == 0 ? 0 : 1;
        coding.precincts.push_back({checked(both & 15, least, 15, "a precinct width's exponent"),
                                    checked(both >> 4, least, 15, "a precinct height's exponent")});
    }
    return coding;
}

Quantisation read_quantisation(ByteReader& in) {
    const int first = in.byte();
    Quantisation quantisation{static_cast<Quantisation::Style>(checked(first & 31, 0, 2, "the quantisation style")),
                              first >> 5};
    do {
        const int field = quantisation.style == Quantisation::Style::none ? (in.byte() & 0xF8) << 8 : in.u16();
        quantisation.steps.push_back({field >> 11, field & 2047});
    } while (in.left() > 0 && std::ssize(quantisation.steps) < band_count(max_levels));
    return quantisation;
}

ProgressionVolume read_volume(ByteReader& in, const ImageSize& size) {
    const int index_bytes = size.component_index_bytes();
    ProgressionVolume volume;
    volume.first_resolution = in.byte();
    volume.first_component = static_cast<int>(in.number(index_bytes));
    volume.layer_end = in.u16();
    volume.resolution_end = in.byte();
    volume.component_end = static_cast<int>(in.number(index_bytes));
    if (volume.component_end == 0) volume.component_end = index_bytes == 1 ? 256 : max_components;
    volume.order = read_order(in);
    return volume;
}

void check_steps(const ComponentParameters& component) {
    const int bands = band_count(component.coding.levels);
    const Quantisation& quantisation = component.quantisation;
    if (quantisation.style != Quantisation::Style::derived && std::ssize(quantisation.steps) < bands) {
        fail(ErrorKind::corrupt, "corrupt header: {} quantiser steps for {} sub-bands", quantisation.steps.size(),
             bands);
    }
    checked(quantisation.step(bands - 1).exponent, 0, 31, "the finest band's quantiser exponent");
}

void check_colour_transform(const TileParameters& tile, const ImageSize& size) {
    for (std::size_t c = 1; c < 3; ++c) {
        if (size.components[c].dx != size.components[0].dx || size.components[c].dy != size.components[0].dy ||
            tile.components[c].coding.reversible != tile.components[0].coding.reversible) {
            fail(ErrorKind::corrupt, "corrupt header: a colour transform over components of different size or wavelet");
        }
    }
}

}  // namespace

void read_nlt(ByteReader& in, std::map<int, Nonlinearity>& segments) {
    constexpr int none = 0;
    constexpr int sign_magnitude = 3;
    constexpr int table_of_signs = 4;
    const int component = in.u16();
    const int depth_code = in.byte();
    const int type = in.byte();
    if (type != none && type != sign_magnitude && type != table_of_signs) {
        fail(ErrorKind::unsupported,
             "the codestream uses a gamma or table non-linearity (NLT of type {}, JPEG 2000 Part 2), "
             "which pelwave does not support",
             type);
    }
    segments[component] = {type != none, depth_code};
    if (type != table_of_signs) return;
    NonlinearTable& table = segments[component].table.emplace();
    const int intervals = checked(in.u16(), 1, 8191, "the intervals of a non-linearity");
    table.first = in.u32();
    table.last = checked(in.u32(), table.first + std::int64_t{1}, UINT32_MAX, "the end of a non-linearity");
    table.point_bits = checked(in.byte(), 1, 32, "the depth of a non-linearity");
    while (std::ssize(table.points) <= intervals) table.points.push_back(in.number(table.point_bytes()));
}

void apply_nonlinearities(const std::map<int, Nonlinearity>& segments, ImageSize& size) {
    for (int c = 0; c < std::ssize(size.components); ++c) {
        const auto found = segments.find(segments.contains(c) ? c : 65535);
        if (found == segments.end() || !found->second.sign_magnitude) continue;
        ComponentSize& component = size.components[c];
        if (found->second.depth_code != component.depth_code()) {
            fail(ErrorKind::unsupported,
                 "a non-linearity (NLT, JPEG 2000 Part 2) that changes the depth is not supported");
        }
        // It leaves samples that are never negative as they are.
        component.sign_magnitude = component.is_signed;
        component.table = found->second.table;
        // Each component holds a copy of its table.
        constexpr int most_tables = 16;
        if (component.table && (!component.is_float() || c >= most_tables)) {
            fail(ErrorKind::unsupported, "a table of NLT is supported for the floats of the first {} components only",
                 most_tables);
        }
    }
}

ImageSize read_siz(ByteReader& in) {
    ImageSize size;
    size.rsiz = static_cast<std::uint16_t>(in.u16());
    Rect& area = size.area;
    area.x1 = checked(in.u32(), 1, UINT32_MAX, "the picture's right edge");
    area.y1 = checked(in.u32(), 1, UINT32_MAX, "the picture's bottom edge");
    area.x0 = checked(in.u32(), 0, area.x1 - 1, "the picture's left edge");
    area.y0 = checked(in.u32(), 0, area.y1 - 1, "the picture's top edge");
    const std::int64_t width = checked(in.u32(), 1, UINT32_MAX, "the tile width");
    const std::int64_t height = checked(in.u32(), 1, UINT32_MAX, "the tile height");
    const std::int64_t x = checked(in.u32(), area.x0 - width + 1, area.x0, "the tile grid's left edge");
    const std::int64_t y = checked(in.u32(), area.y0 - height + 1, area.y0, "the tile grid's top edge");
    size.first_tile = {x, y, x + width, y + height};
    checked(size.tile_columns(), 1, max_tiles, "the number of tiles across");
    checked(size.tile_columns() * size.tile_rows(), 1, max_tiles, "the number of tiles");

    size.components.resize(checked(in.u16(), 1, max_components, "the number of components"));
    for (ComponentSize& component : size.components) {
        const int depth = in.byte();
        component.bits = checked((depth & 0x7F) + 1, 1, 38, "a component's depth");
        component.is_signed = depth >= 0x80;
        component.dx = checked(in.byte(), 1, 255, "a component's horizontal subsampling");
        component.dy = checked(in.byte(), 1, 255, "a component's vertical subsampling");
    }
    return size;
}

std::uint16_t read_cap(ByteReader& in) {
    const std::uint32_t parts = in.u32();
    if (const std::uint32_t others = parts & ~pcap_ht; others != 0) {
        fail(ErrorKind::unsupported, "the codestream needs Part {} of JPEG 2000, which is not supported",
             std::countl_zero(others) + 1);
    }
    return static_cast<std::uint16_t>(parts == 0 ? 0 : in.u16());
}

bool CodingMarkers::read(std::uint16_t code, ByteReader& in, const ImageSize& size) {
    switch (code) {
        case marker::cod: {
            const int flags = checked(in.byte(), 0, 7, "the coding style");
            TileParameters tile;
            tile.sop = (flags & 2) != 0;
            tile.eph = (flags & 4) != 0;
            tile.order = read_order(in);
            tile.layers = checked(in.u16(), 1, 65535, "the number of layers");
            tile.colour_transform = checked(in.byte(), 0, 1, "the component transform") == 1;
            style_ = {tile, read_component_coding(in, (flags & 1) != 0)};
            return true;
        }
        case marker::coc: {
            const std::size_t component = read_component_index(in, size);
            const bool has_precincts = (in.byte() & 1) != 0;
            component_coding_[component] = read_component_coding(in, has_precincts);
            return true;
        }
        case marker::qcd: quantisation_ = read_quantisation(in); return true;
        case marker::qcc: {
            const std::size_t component = read_component_index(in, size);
            component_quantisation_[component] = read_quantisation(in);
            return true;
        }
        case marker::rgn: {
            const std::size_t component = read_component_index(in, size);
            checked(in.byte(), 0, 0, "the ROI style");
            roi_shifts_[component] = in.byte();
            return true;
        }
        case marker::poc:
            while (in.left() > 0) volumes_.push_back(read_volume(in, size));
            return true;
        default: return false;
    }
}

TileParameters CodingMarkers::applied_to(TileParameters inherited, const ImageSize& size) const {
    TileParameters tile = style_ ? style_->tile : inherited;
    tile.components = std::move(inherited.components);
    tile.components.resize(size.components.size());
    tile.volumes = volumes_.empty() ? inherited.volumes : volumes_;
    for (ComponentParameters& component : tile.components) {
        if (style_) component.coding = style_->coding;
        if (quantisation_) component.quantisation = *quantisation_;
    }
    for (const auto& [index, coding] : component_coding_) tile.components[index].coding = coding;
    for (const auto& [index, steps] : component_quantisation_) tile.components[index].quantisation = steps;
    for (const auto& [index, shift] : roi_shifts_) tile.components[index].roi_shift = shift;

    for (const ComponentParameters& component : tile.components) check_steps(component);
    // Some encoders set the flag for grey pictures too, where it means nothing.
    if (size.components.size() < 3) tile.colour_transform = false;
    if (tile.colour_transform) check_colour_transform(tile, size);
    return tile;
}

}  // namespace pelwave::detail
