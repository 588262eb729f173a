#pragma once

#include "codec/encode/batch.hpp"
#include "codec/encode/source_image.hpp"
#include "image/splitter.hpp"

namespace pelwave::detail {

/// Takes components of one size through the wavelet from the top down. Each level holds a strip of its input on the
/// host, and goes to the device in pieces of whole blocks with a halo; their LL joins the next level's strip.
class StripWalk {
public:
    /// If it runs out of device memory it must have changed nothing, and it is called again with smaller batches.
    using Visit = std::function<void(Batch&)>;

    /// For one part of the source, whose components start with that one.
    StripWalk(Workspace& workspace, Queue& queue, const Layout& layout, const SourceImage& source,
              const SourceImage::Part& part, std::size_t first_component);

    /// Visits every block of the part once.
    void run(const Visit& visit);

private:
    struct PieceWork;

    struct ListedGrid {
        std::uint32_t tile;
        std::uint32_t component;
        const BlockGrid* grid;
    };

    /// The rows from `top` to `bottom` of a level's input, plane by plane.
    struct LevelRows {
        Rect whole;
        std::int64_t pixel_bytes = 0;
        std::int64_t planes = 0;
        std::int64_t most_rows = 0;
        std::int64_t top = 0;
        std::int64_t bottom = 0;
        /// Where the next strip starts. Strips lie at multiples of their height, so the first may start above `whole`.
        std::int64_t next = 0;
        std::vector<std::uint8_t> bytes{};
        /// By strip: the grids of the bands that this level makes.
        std::map<std::int64_t, std::vector<ListedGrid>> grids{};

        [[nodiscard]] std::int64_t row_bytes() const { return whole.width() * pixel_bytes; }
        std::uint8_t* at(std::int64_t x, std::int64_t y, std::int64_t plane) {
            return bytes.data() + (plane * most_rows + y - top) * row_bytes() + (x - whole.x0) * pixel_bytes;
        }
        /// The transfer of an area of one plane, which lies at `place` on the device.
        [[nodiscard]] Rows transfer(const Rect& area, const Placement& place) const;
    };

    void list_grids();
    void run_strip(int depth, const Visit& visit);
    void read_rows(LevelRows& rows, std::int64_t bottom);
    void run_piece(int depth, const Rect& piece, const Visit& visit);
    [[nodiscard]] Rect window_of(std::size_t tile, int depth, const Rect& piece) const;
    std::map<std::size_t, BandPlaces> add_tiles(TransformPlan& transform, int depth, const Rect& piece,
                                                const PictureMap& picture) const;
    void enqueue_ll_download(int depth, const Rect& piece, const std::map<std::size_t, BandPlaces>& places,
                             const Buffer& ll_bands);

    Workspace& workspace_;
    Queue& queue_;
    const Layout& layout_;
    const SourceImage& source_;
    const SourceImage::Part& part_;
    std::size_t first_component_;
    const ComponentCoding& coding_;
    SampleType index_type_;
    /// Pieces are made of cells, each of which gives one block of every band.
    SizeLog2 cell_;
    /// In pixels.
    Splitter splitter_;
    std::int64_t strip_rows_ = 0;
    /// By depth, less 1.
    std::vector<LevelRows> levels_;
};

}  // namespace pelwave::detail
