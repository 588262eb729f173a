#include "codec/encode/strip_walk.hpp"

#include <cstring>

#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr std::int64_t strip_halo = 4;

double most_piece_pixels(DeviceState& device, const Shape& shape, SampleType index_type) {
    // More samples at once would take the host's memory, and gain no speed.
    constexpr std::uint64_t most_samples = 24 << 20;
    // A first guess for a sample, its index, and a block coder's scratch and bytes.
    const std::uint64_t sample_bytes = 6 * size_of(index_type);
    return static_cast<double>(std::min(device.available_bytes() / sample_bytes, most_samples)) / shape.components();
}

}  // namespace

Rows StripWalk::LevelRows::transfer(const Rect& area, const Placement& place) const {
    const std::int64_t sample_bytes = pixel_bytes / place.column_step;
    const auto size = [](std::int64_t count) { return static_cast<std::size_t>(count); };
    return {size(area.width() * pixel_bytes), size(area.height()), size(place.at(area.x0, area.y0) * sample_bytes),
            size(place.row_step * sample_bytes), size(row_bytes())};
}

/// A level's pieces, for the splitter.
struct StripWalk::PieceWork {
    static double cost(const Rect& piece) { return static_cast<double>(piece.width() * piece.height()); }

    [[nodiscard]] std::optional<std::pair<Rect, Rect>> halves(const Rect& piece) const {
        const SizeLog2& cell = walk.cell_;
        const Rect cells = piece.cells(cell.width, cell.height);
        if (cells.width() == 1 && cells.height() == 1) return std::nullopt;
        std::pair both{piece, piece};
        if (cells.width() >= cells.height()) {
            both.first.x1 = both.second.x0 = (cells.x0 + cells.x1) / 2 << cell.width;
        } else {
            both.first.y1 = both.second.y0 = (cells.y0 + cells.y1) / 2 << cell.height;
        }
        return both;
    }

    void run(const Rect& piece) const { walk.run_piece(depth, piece, visit); }

    [[nodiscard]] bool recover() const {
        walk.workspace_.release();
        return true;
    }

    StripWalk& walk;
    int depth;
    const Visit& visit;
};

StripWalk::StripWalk(Workspace& workspace, Queue& queue, const Layout& layout, const SourceImage& source,
                     const SourceImage::Part& part, std::size_t first_component)
    : workspace_(workspace),
      queue_(queue),
      layout_(layout),
      source_(source),
      part_(part),
      first_component_(first_component),
      coding_(layout.parameters().defaults.components[0].coding),
      index_type_(index_type_for(layout.parameters(), Direction::analysis)),
      cell_{coding_.block.width + 1, coding_.block.height + 1},
      splitter_(most_piece_pixels(workspace.device(), part.shape, index_type_)) {
    const Shape& shape = part.shape;
    const ImageSize& size = layout.parameters().size;
    const Rect area = size.component_area(size.area, first_component);
    const auto most_pixels = static_cast<std::int64_t>(splitter_.limit());
    strip_rows_ = std::max<std::int64_t>(most_pixels / area.width() >> cell_.height, 1) << cell_.height;

    const SampleType low_type = TransformPlan(Direction::analysis, index_type_).low_type(coding_.reversible);
    for (int depth = 1; depth <= std::max(coding_.levels, 1); ++depth) {
        const bool is_picture = depth == 1;
        LevelRows& rows = levels_.emplace_back(LevelRows{area.band(depth - 1)});
        rows.pixel_bytes = static_cast<std::int64_t>(is_picture ? shape.format.pixel_bytes() : size_of(low_type));
        rows.planes = is_picture ? shape.planes : shape.components();
        // The level before brings half a strip at a time.
        rows.most_rows =
            std::min(strip_rows_ + 2 * strip_halo + (is_picture ? 0 : strip_rows_ / 2), rows.whole.height());
        rows.bytes.resize(rows.planes * rows.most_rows * rows.row_bytes());
    }
    list_grids();
}

void StripWalk::list_grids() {
    const std::int64_t band_rows = coding_.levels > 0 ? strip_rows_ / 2 : strip_rows_;
    for (std::uint32_t tile = 0; tile < layout_.tiles().size(); ++tile) {
        for (const Precinct& precinct : layout_.precincts_of(layout_.tiles()[tile])) {
            if (precinct.component < first_component_ ||
                precinct.component >= first_component_ + part_.shape.components())
                continue;
            for (const BlockGrid& grid : layout_.grids_of(precinct)) {
                LevelRows& rows = levels_[std::max(band_level(coding_.levels, grid.band), 1) - 1];
                for (std::int64_t strip = grid.area.y0 / band_rows; strip * band_rows < grid.area.y1; ++strip) {
                    rows.grids[strip].push_back({tile, precinct.component, &grid});
                }
            }
        }
    }
}

void StripWalk::run(const Visit& visit) {
    for (LevelRows& rows : levels_) {
        rows.top = rows.bottom = rows.whole.y0;
        rows.next = rows.whole.y0 / strip_rows_ * strip_rows_;
    }
    // A level runs those before it as it needs their rows. At an odd origin the last levels may have none.
    for (int depth = static_cast<int>(levels_.size()); depth > 0; --depth) {
        const LevelRows& rows = levels_[depth - 1];
        while (!rows.whole.empty() && rows.next < rows.whole.y1) run_strip(depth, visit);
    }
    // Measuring the PSNR may need all of the budget.
    workspace_.release();
}

void StripWalk::run_strip(int depth, const Visit& visit) {
    LevelRows& rows = levels_[depth - 1];
    const std::int64_t top = std::max(rows.next - strip_halo, rows.whole.y0);
    for (std::int64_t plane = 0; plane < rows.planes; ++plane) {
        std::memmove(rows.at(rows.whole.x0, rows.top, plane), rows.at(rows.whole.x0, top, plane),
                     (rows.bottom - top) * rows.row_bytes());
    }
    rows.top = top;

    const std::int64_t bottom = std::min(rows.next + strip_rows_ + strip_halo, rows.whole.y1);
    if (depth == 1) read_rows(rows, bottom);
    while (rows.bottom < bottom) {
        run_strip(depth - 1, visit);
        rows.bottom = std::min(levels_[depth - 2].next / 2, rows.whole.y1);
    }
    PieceWork work{*this, depth, visit};
    const std::int64_t left = rows.whole.x0 >> cell_.width << cell_.width;
    splitter_.run(Rect{left, rows.next, rows.whole.x1, std::min(rows.next + strip_rows_, rows.whole.y1)}, work);
    rows.next += strip_rows_;
}

void StripWalk::read_rows(LevelRows& rows, std::int64_t bottom) {
    if (bottom == rows.bottom) return;
    Shape shape = part_.shape;
    shape.extent.height = static_cast<std::size_t>(bottom - rows.bottom);
    const std::span memory(rows.at(rows.whole.x0, rows.bottom, 0), rows.bytes.data() + rows.bytes.size());
    part_.read(rows.bottom - rows.whole.y0,
               {std::as_writable_bytes(memory), shape, {.plane = Bytes(rows.most_rows * rows.row_bytes())}});
    rows.bottom = bottom;
}

void StripWalk::run_piece(int depth, const Rect& piece, const Visit& visit) {
    const Parameters& parameters = layout_.parameters();
    LevelRows& rows = levels_[depth - 1];
    if (rows.whole.intersect(piece).empty()) return;
    const Rect input = rows.whole.intersect(piece.widened(strip_halo));
    TransformPlan transform(index_type_, {depth, piece});

    Patch pixels{nullptr, part_.shape};
    pixels.shape.extent = input.extent();
    pixels.pitches = Patch::aligned_pitches(pixels.shape);
    if (depth == 1) workspace_.device().reserve(pixels.memory, Patch::aligned_bytes(pixels.shape));
    const Placement source = depth == 1 ? Placement::of(pixels, input.x0, input.y0)
                                        : transform.add_lows(input, pixels.shape.components(), coding_.reversible);
    PictureMap picture{PictureMap::of({&pixels, 1}).sample, std::vector<Placement>(parameters.size.components.size())};
    for (int c = 0; c < pixels.shape.components(); ++c)
        picture.components[first_component_ + c] = source.from_component(c);

    const std::map<std::size_t, BandPlaces> places = add_tiles(transform, depth, piece, picture);
    Batch batch(workspace_, queue_, layout_);
    const Rect in_bands = coding_.levels > 0 ? band_area(piece) : piece;
    for (const ListedGrid& listed : rows.grids[piece.y0 / strip_rows_]) {
        if (listed.grid->area.intersect(in_bands).empty()) continue;
        const Placement& band = places.at(listed.tile)[listed.component][listed.grid->band];
        batch.add_blocks(listed.component, *listed.grid, in_bands, band);
    }
    batch.plan(transform);
    batch.reserve();

    queue_.finish_after([&] {
        for (int plane = 0; plane < rows.planes; ++plane) {
            queue_.write("upload pixels", rows.at(input.x0, input.y0, plane),
                         depth == 1 ? pixels.memory : batch.ll_bands(),
                         rows.transfer(input, source.from_component(plane)));
        }
        batch.transform({{pixels.memory}});
        if (!batch.was_in_range()) source_.fail_for_sample_out_of_range();
        if (depth < coding_.levels) enqueue_ll_download(depth, piece, places, batch.ll_bands());
        if (!batch.numbers().empty()) visit(batch);
    });
}

Rect StripWalk::window_of(std::size_t tile, int depth, const Rect& piece) const {
    const ImageSize& size = layout_.parameters().size;
    return size.component_area(size.tile_area(tile), first_component_).band(depth - 1).intersect(piece);
}

std::map<std::size_t, BandPlaces> StripWalk::add_tiles(TransformPlan& transform, int depth, const Rect& piece,
                                                       const PictureMap& picture) const {
    const ImageSize& size = layout_.parameters().size;
    const std::int64_t across = std::int64_t{size.components[first_component_].dx} << (depth - 1);
    const std::int64_t down = std::int64_t{size.components[first_component_].dy} << (depth - 1);
    const Rect tiles = size.tiles_at(size.area.intersect(
        {piece.x0 * across, piece.y0 * down, (piece.x1 - 1) * across + 1, (piece.y1 - 1) * down + 1}));
    DecodeWindow own_components{.windows = std::vector<Rect>(size.components.size())};
    std::fill_n(&own_components.windows[first_component_], part_.shape.components(), levels_[0].whole);
    std::map<std::size_t, BandPlaces> places;
    for (std::int64_t row = tiles.y0; row < tiles.y1; ++row) {
        for (std::int64_t column = tiles.x0; column < tiles.x1; ++column) {
            const auto tile = static_cast<std::size_t>(row * size.tile_columns() + column);
            if (window_of(tile, depth, piece).empty()) continue;
            places[tile] = add_tile(transform, layout_.parameters(), tile, picture, own_components);
        }
    }
    return places;
}

void StripWalk::enqueue_ll_download(int depth, const Rect& piece, const std::map<std::size_t, BandPlaces>& places,
                                    const Buffer& ll_bands) {
    LevelRows& next = levels_[depth];
    for (const auto& [tile, bands] : places) {
        const Rect area = window_of(tile, depth, piece).band(1);
        for (int plane = 0; plane < next.planes && !area.empty(); ++plane) {
            queue_.read("download LL", ll_bands, next.at(area.x0, area.y0, plane),
                        next.transfer(area, bands[first_component_ + plane][0]));
        }
    }
}

}  // namespace pelwave::detail
