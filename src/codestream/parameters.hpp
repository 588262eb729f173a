#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include <pelwave/inspect.hpp>

#include "support/rect.hpp"

// What the marker segments of a codestream say (T.800, annex A; T.814, annex A).
namespace pelwave::detail {

namespace marker {
constexpr std::uint16_t soc = 0xFF4F, cap = 0xFF50, siz = 0xFF51, cod = 0xFF52, coc = 0xFF53, tlm = 0xFF55,
                        plm = 0xFF57, plt = 0xFF58, cpf = 0xFF59, qcd = 0xFF5C, qcc = 0xFF5D, rgn = 0xFF5E,
                        poc = 0xFF5F, ppm = 0xFF60, ppt = 0xFF61, crg = 0xFF63, com = 0xFF64, nlt = 0xFF76,
                        sot = 0xFF90, sop = 0xFF91, eph = 0xFF92, sod = 0xFF93, eoc = 0xFFD9;
}

namespace block_style {
constexpr std::uint8_t bypass = 0x01, reset = 0x02, terminate_each_pass = 0x04, causal = 0x08,
                       predictable_termination = 0x10, segmentation_symbols = 0x20, ht = 0x40, mixed = 0x80;
}

constexpr std::uint16_t rsiz_ht = 0x4000;
constexpr std::uint16_t rsiz_part2 = 0x8000;
constexpr std::uint16_t rsiz_nlt = 0x0200;
constexpr std::uint32_t pcap_ht = 0x00020000;
constexpr int max_components = 16384;
constexpr std::int64_t max_tiles = 65535;

/// Its samples are X'Y'Z'.
constexpr bool is_cinema_profile(int rsiz) {
    return rsiz >= 3 && rsiz <= 7;
}

constexpr bool is_imf_profile(int rsiz) {
    return rsiz >= 0x400 && rsiz < 0xA00;
}

/// The table of an NLT segment (T.801, A.3.10), whose points lie at even steps from `first` to `last`.
struct NonlinearTable {
    std::uint32_t first = 0;
    std::uint32_t last = 0;
    int point_bits = 0;
    std::vector<std::uint32_t> points{};

    [[nodiscard]] int point_bytes() const { return point_bits <= 8 ? 1 : point_bits <= 16 ? 2 : 4; }
    bool operator==(const NonlinearTable&) const = default;
};

struct ComponentSize {
    int bits = 8;
    bool is_signed = false;
    int dx = 1;
    int dy = 1;
    /// NLT of type 3: the samples are signs and magnitudes, as the bits of floats are.
    bool sign_magnitude = false;
    /// NLT of type 4, as in OpenEXR's LJ2K: they first go through this.
    std::optional<NonlinearTable> table = std::nullopt;

    /// A table is steep in places, so the 9/7 gives it samples with all the fraction that they have.
    [[nodiscard]] int bits_before_table(bool reversible) const { return table && !reversible ? 32 : bits; }

    [[nodiscard]] bool is_float() const { return sign_magnitude && (bits == 16 || bits == 32); }
    /// As SIZ, NLT and the boxes give it.
    [[nodiscard]] int depth_code() const { return (is_signed ? 0x80 : 0) | (bits - 1); }
    bool operator==(const ComponentSize&) const = default;
};

/// SIZ.
struct ImageSize {
    std::uint16_t rsiz = 0;
    Rect area;
    /// The first tile before it is clipped to the picture.
    Rect first_tile;
    std::vector<ComponentSize> components;

    [[nodiscard]] std::int64_t tile_columns() const { return divide_up(area.x1 - first_tile.x0, first_tile.width()); }
    [[nodiscard]] std::int64_t tile_rows() const { return divide_up(area.y1 - first_tile.y0, first_tile.height()); }
    [[nodiscard]] std::size_t tile_count() const { return static_cast<std::size_t>(tile_columns() * tile_rows()); }

    [[nodiscard]] Rect tile_area(std::size_t index) const {
        const std::int64_t x = first_tile.x0 + static_cast<std::int64_t>(index) % tile_columns() * first_tile.width();
        const std::int64_t y = first_tile.y0 + static_cast<std::int64_t>(index) / tile_columns() * first_tile.height();
        return area.intersect({x, y, x + first_tile.width(), y + first_tile.height()});
    }

    /// The columns and rows of the tiles that an area within the picture touches.
    [[nodiscard]] Rect tiles_at(const Rect& on_grid) const {
        if (on_grid.empty()) return {};
        return {(on_grid.x0 - first_tile.x0) / first_tile.width(), (on_grid.y0 - first_tile.y0) / first_tile.height(),
                divide_up(on_grid.x1 - first_tile.x0, first_tile.width()),
                divide_up(on_grid.y1 - first_tile.y0, first_tile.height())};
    }

    [[nodiscard]] Rect component_area(const Rect& on_grid, std::size_t component) const {
        return on_grid.subsampled(components[component].dx, components[component].dy);
    }

    [[nodiscard]] std::vector<ComponentInfo> component_infos() const {
        std::vector<ComponentInfo> infos;
        for (const ComponentSize& component : components) {
            const Extent spacing{static_cast<std::size_t>(component.dx), static_cast<std::size_t>(component.dy)};
            infos.push_back({component_area(area, infos.size()).extent(), component.bits, component.is_signed, spacing,
                             component.is_float()});
        }
        return infos;
    }

    /// Components are numbered in one byte while they can be.
    [[nodiscard]] int component_index_bytes() const { return components.size() > 256 ? 2 : 1; }

    bool operator==(const ImageSize&) const = default;
};

struct SizeLog2 {
    int width = 15;
    int height = 15;

    bool operator==(const SizeLog2&) const = default;
};

/// The part of COD that COC can replace.
struct ComponentCoding {
    int levels = 0;
    SizeLog2 block{6, 6};
    std::uint8_t style = 0;
    bool reversible = true;
    /// By resolution; empty for the largest size throughout.
    std::vector<SizeLog2> precincts{};

    [[nodiscard]] SizeLog2 precinct(int resolution) const {
        return precincts.empty() ? SizeLog2{} : precincts[resolution];
    }
    bool operator==(const ComponentCoding&) const = default;
};

struct QuantiserStep {
    int exponent = 0;
    int mantissa = 0;

    bool operator==(const QuantiserStep&) const = default;
};

/// QCD or QCC.
struct Quantisation {
    enum class Style : std::uint8_t { none, derived, expounded };

    Style style = Style::none;
    int guard_bits = 0;
    std::vector<QuantiserStep> steps{};

    [[nodiscard]] QuantiserStep step(int band) const {
        if (style != Style::derived) return steps[band];
        return {steps[0].exponent - (band == 0 ? 0 : (band - 1) / 3), steps[0].mantissa};
    }
    bool operator==(const Quantisation&) const = default;
};

struct ComponentParameters {
    ComponentCoding coding;
    Quantisation quantisation;
    int roi_shift = 0;

    /// Mb: the magnitude bit-planes of a band.
    [[nodiscard]] int planes(int band) const {
        return quantisation.guard_bits + quantisation.step(band).exponent - 1 + roi_shift;
    }
    bool operator==(const ComponentParameters&) const = default;
};

/// One entry of POC. The ends are exclusive.
struct ProgressionVolume {
    int first_resolution = 0;
    int first_component = 0;
    int layer_end = 0;
    int resolution_end = 0;
    int component_end = 0;
    Progression order = Progression::lrcp;

    bool operator==(const ProgressionVolume&) const = default;
};

struct TileParameters {
    Progression order = Progression::lrcp;
    int layers = 1;
    bool colour_transform = false;
    bool sop = false;
    bool eph = false;
    std::vector<ComponentParameters> components;
    /// If there are any, they replace `order`.
    std::vector<ProgressionVolume> volumes;

    bool operator==(const TileParameters&) const = default;
};

/// Everything that decides the geometry and meaning of the code-blocks. Equal parameters can share a plan.
struct Parameters {
    ImageSize size;
    /// Ccap15; it counts if Rsiz has the HT bit.
    std::uint16_t ht_capabilities = 0;
    TileParameters defaults;
    std::map<std::size_t, TileParameters> tile_overrides;

    [[nodiscard]] const TileParameters& tile(std::size_t index) const {
        const auto found = tile_overrides.find(index);
        return found == tile_overrides.end() ? defaults : found->second;
    }
    bool operator==(const Parameters&) const = default;
};

}  // namespace pelwave::detail
