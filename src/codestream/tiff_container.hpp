#pragma once

#include <memory>

#include "codestream/tile_container.hpp"

namespace pelwave::detail {

/// The pictures of a TIFF that are coded in JPEG 2000, each with its pyramid. Labels and thumbnails in other codings
/// are passed over.
class TiffContainer final : public TileContainer {
public:
    /// With `partial`, directories that break off give a warning.
    TiffContainer(std::shared_ptr<const Source> source, bool partial);

    [[nodiscard]] std::size_t page_count() const override { return pages_.size(); }

    [[nodiscard]] TiledPicture page(std::size_t index) const override;

private:
    class DirectoryWalk;

    std::shared_ptr<const Source> source_;
    std::string file_format_ = "TIFF";
    /// For each page, where the directories of its levels start.
    std::vector<std::vector<std::uint64_t>> pages_;
    std::vector<std::string> warnings_;
};

}  // namespace pelwave::detail
