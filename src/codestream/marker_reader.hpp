#pragma once

#include <optional>

#include "codestream/parameters.hpp"
#include "support/byte_reader.hpp"

namespace pelwave::detail {

struct Nonlinearity {
    bool sign_magnitude;
    int depth_code;
    std::optional<NonlinearTable> table = std::nullopt;
};

/// Adds to the segments by their component, where 65535 stands for all.
void read_nlt(ByteReader& in, std::map<int, Nonlinearity>& segments);
void apply_nonlinearities(const std::map<int, Nonlinearity>& segments, ImageSize& size);

ImageSize read_siz(ByteReader& in);

/// Returns Ccap15.
std::uint16_t read_cap(ByteReader& in);

/// The coding marker segments of the main header, or of all of one tile's headers. They may come in any order.
class CodingMarkers {
public:
    /// Returns false for a marker that is not one of them.
    bool read(std::uint16_t code, ByteReader& in, const ImageSize& size);

    [[nodiscard]] bool has_defaults() const { return style_ && quantisation_; }

    /// The parameters with these segments applied, checked for consistency.
    [[nodiscard]] TileParameters applied_to(TileParameters inherited, const ImageSize& size) const;

private:
    struct Style {
        TileParameters tile;
        ComponentCoding coding;
    };

    std::optional<Style> style_;
    std::optional<Quantisation> quantisation_;
    std::map<std::size_t, ComponentCoding> component_coding_;
    std::map<std::size_t, Quantisation> component_quantisation_;
    std::map<std::size_t, int> roi_shifts_;
    std::vector<ProgressionVolume> volumes_;
};

}  // namespace pelwave::detail
