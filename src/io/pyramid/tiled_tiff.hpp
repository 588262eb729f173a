#pragma once

#include <pelwave/host_view.hpp>
#include <pelwave/metadata.hpp>
#include <pelwave/shape.hpp>

#include "support/spill_file.hpp"
#include "support/tiff_writing.hpp"

namespace pelwave::detail {

/// Gathers the coded tiles of a pyramid, and then writes them in the order of a cloud-optimised GeoTIFF: all
/// directories, and the levels from the smallest up.
class TiledTiff {
public:
    /// Throws if TIFF cannot hold such a picture.
    TiledTiff(const Shape& shape, const Metadata& metadata, Extent tile);

    [[nodiscard]] Extent tile() const { return tile_; }
    [[nodiscard]] std::size_t level_count() const { return levels_.size(); }
    [[nodiscard]] Extent extent_of(std::size_t level) const { return levels_[level].extent; }

    /// Those of the full size. The other levels get the ones that say how the samples are stored.
    TiffTags tags;
    /// Frames each tile as GDAL does, and says so after the header.
    bool is_cloud_optimised = false;
    /// Packed 8-bit RGB. With it the directories are as in an SVS: it is the second, and no level is marked as reduced.
    std::optional<HostImage> svs_thumbnail;

    /// The tiles of a level come row by row.
    void add_tile(std::size_t level, ByteSpan bytes);

    /// Returns the file's size.
    std::uint64_t write(Sink& sink);

private:
    struct Level {
        Extent extent;
        /// In the spill file, with any framing.
        std::vector<ByteRange> tiles{};
    };

    [[nodiscard]] std::vector<std::uint8_t> directories(std::size_t word, std::uint64_t first_tile) const;
    void spill_waiting();

    Extent tile_;
    std::vector<Level> levels_;
    SpillFile spill_;
    std::vector<std::uint8_t> waiting_;
};

}  // namespace pelwave::detail
