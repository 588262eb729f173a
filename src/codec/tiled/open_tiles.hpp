#pragma once

#include <pelwave/reader.hpp>

#include "codec/decode/resolved_selection.hpp"

namespace pelwave::detail {

class OpenTiles;

/// How the tiles of one level are decoded. Requests that agree in this share their tiles.
struct TileDecoding {
    const OpenTiles* picture = nullptr;
    std::size_t level = 0;
    /// Of each tile. Its reduction is what the wavelet adds to the level's.
    Selection selection;
    /// What the container says of each tile, or null where the samples stay as they are.
    std::shared_ptr<const ContainerLabels> labels;

    bool operator==(const TileDecoding&) const = default;
};

/// What a selection comes to in a tiled picture.
struct TiledSelection {
    TileDecoding tiles;
    /// In the level's pixels, after the wavelet's reduction.
    Rect area;
    std::vector<ComponentInfo> outputs;
    std::vector<std::string> warnings;
};

/// A picture that is a grid of codestreams, with the header of one that stands for all. It is thread-safe.
class OpenTiles {
public:
    OpenTiles(TiledPicture tiles, const ReaderOptions& chosen);

    [[nodiscard]] TiledSelection resolve(const Selection& selection) const;

    [[nodiscard]] FileInfo header() const;
    [[nodiscard]] FileInfo info(const Selection& selection) const;

    const TiledPicture picture;
    const ReaderOptions options;

private:
    void read_first_tile();
    [[nodiscard]] Selection with_own_colours(Selection selection) const;
    [[nodiscard]] TiledSelection fit_to_level(ResolvedSelection& whole, const Selection& selection) const;

    /// Those of the first tile, but with the size and the components of the whole picture.
    Headers headers_;
    FileStructure structure_;
    /// Without the profile and other metadata, which would be copied for every request and every tile.
    FileStructure plain_structure_;
    std::shared_ptr<const ContainerLabels> plain_labels_;
    std::shared_ptr<const ContainerLabels> profile_labels_;
    /// Whether the tiles hold Y'CbCr that is given as RGB.
    bool converts_ycbcr_ = false;
};

}  // namespace pelwave::detail
