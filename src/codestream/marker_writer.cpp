#include "codestream/marker_writer.hpp"

#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

void put_bytes(ByteVector& out, std::initializer_list<int> values) {
    for (const int value : values) out.push_back(static_cast<std::uint8_t>(value));
}

void put_siz(ByteVector& out, const ImageSize& size) {
    put_number(out, size.rsiz, 2);
    const Rect& tile = size.first_tile;
    for (const std::int64_t value :
         {size.area.x1, size.area.y1, size.area.x0, size.area.y0, tile.width(), tile.height(), tile.x0, tile.y0}) {
        put_number(out, value, 4);
    }
    put_number(out, size.components.size(), 2);
    for (const ComponentSize& component : size.components) {
        put_bytes(out, {component.depth_code(), component.dx, component.dy});
    }
}

void put_nlt(ByteVector& out, const ImageSize& size) {
    const ComponentSize& first = size.components[0];
    const bool all_alike = std::ranges::all_of(size.components, [&](const ComponentSize& other) {
        return other.sign_magnitude && other.depth_code() == first.depth_code() && other.table == first.table;
    });
    for (std::size_t c = 0; c < (all_alike ? 1 : size.components.size()); ++c) {
        if (!size.components[c].sign_magnitude) continue;
        put_segment(out, marker::nlt, [&] {
            put_number(out, all_alike ? 0xFFFF : c, 2);
            const std::optional<NonlinearTable>& table = size.components[c].table;
            put_bytes(out, {size.components[c].depth_code(), table ? 4 : 3});
            if (!table) return;
            put_number(out, table->points.size() - 1, 2);
            for (const std::uint32_t end : {table->first, table->last}) put_number(out, end, 4);
            put_bytes(out, {table->point_bits});
            for (const std::uint32_t point : table->points) put_number(out, point, table->point_bytes());
        });
    }
}

int precinct_flag(const ComponentCoding& coding) {
    return coding.precincts.empty() ? 0 : 1;
}

void put_component_coding(ByteVector& out, const ComponentCoding& coding) {
    put_bytes(
        out, {coding.levels, coding.block.width - 2, coding.block.height - 2, coding.style, coding.reversible ? 1 : 0});
    for (const SizeLog2& precinct : coding.precincts) put_bytes(out, {precinct.height << 4 | precinct.width});
}

void put_cod(ByteVector& out, const TileParameters& tile) {
    const ComponentCoding& coding = tile.components[0].coding;
    put_bytes(out, {precinct_flag(coding) | (tile.sop ? 2 : 0) | (tile.eph ? 4 : 0), static_cast<int>(tile.order)});
    put_number(out, tile.layers, 2);
    put_bytes(out, {tile.colour_transform ? 1 : 0});
    put_component_coding(out, coding);
}

void put_quantisation(ByteVector& out, const Quantisation& quantisation) {
    put_bytes(out, {quantisation.guard_bits << 5 | static_cast<int>(quantisation.style)});
    for (const QuantiserStep& step : quantisation.steps) {
        if (quantisation.style == Quantisation::Style::none) {
            put_bytes(out, {step.exponent << 3});
        } else {
            put_number(out, step.exponent << 11 | step.mantissa, 2);
        }
    }
}

void put_volume(ByteVector& out, const ProgressionVolume& volume, int index_bytes) {
    put_bytes(out, {volume.first_resolution});
    put_number(out, volume.first_component, index_bytes);
    put_number(out, volume.layer_end, 2);
    put_bytes(out, {volume.resolution_end});
    put_number(out, volume.component_end, index_bytes);
    put_bytes(out, {static_cast<int>(volume.order)});
}

}  // namespace

void put_main_header(ByteVector& out, const Parameters& parameters) {
    put_number(out, marker::soc, 2);
    put_segment(out, marker::siz, [&] { put_siz(out, parameters.size); });
    if ((parameters.size.rsiz & rsiz_ht) != 0) {
        put_segment(out, marker::cap, [&] {
            put_number(out, pcap_ht, 4);
            put_number(out, parameters.ht_capabilities, 2);
        });
    }
    put_nlt(out, parameters.size);
    put_coding_segments(out, parameters.defaults, parameters);
}

void put_comment(ByteVector& out, const std::string& text) {
    constexpr std::size_t longest = 65535 - 4;
    if (text.size() > longest) fail(ErrorKind::limit, "a comment has at most {} bytes, not {}", longest, text.size());
    put_segment(out, marker::com, [&] {
        put_number(out, 1, 2);  // Latin text.
        out.insert(out.end(), text.begin(), text.end());
    });
}

void put_padding(ByteVector& out, std::size_t bytes) {
    // A comment in binary, with at least one byte after its marker, length and kind.
    put_segment(out, marker::com, [&] { out.resize(out.size() + std::max<std::size_t>(bytes, 7) - 4); });
}

void put_coding_segments(ByteVector& out, const TileParameters& tile, const Parameters& parameters) {
    const int index_bytes = parameters.size.component_index_bytes();
    const ComponentParameters& first = tile.components[0];
    put_segment(out, marker::cod, [&] { put_cod(out, tile); });
    put_segment(out, marker::qcd, [&] { put_quantisation(out, first.quantisation); });

    for (std::size_t c = 0; c < tile.components.size(); ++c) {
        const ComponentParameters& component = tile.components[c];
        const auto put_for_component = [&](std::uint16_t code, auto&& body) {
            put_segment(out, code, [&] {
                put_number(out, c, index_bytes);
                body();
            });
        };
        if (component.coding != first.coding) {
            put_for_component(marker::coc, [&] {
                put_bytes(out, {precinct_flag(component.coding)});
                put_component_coding(out, component.coding);
            });
        }
        if (component.quantisation != first.quantisation) {
            put_for_component(marker::qcc, [&] { put_quantisation(out, component.quantisation); });
        }
        if (component.roi_shift != 0 || parameters.defaults.components[c].roi_shift != 0) {
            put_for_component(marker::rgn, [&] { put_bytes(out, {0, component.roi_shift}); });
        }
    }
    if (tile.volumes.empty()) return;
    put_segment(out, marker::poc, [&] {
        for (const ProgressionVolume& volume : tile.volumes) put_volume(out, volume, index_bytes);
    });
}

}  // namespace pelwave::detail
