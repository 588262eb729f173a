#include "codec/encode/strip_walk.hpp"

#include <cstring>

#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr std::int64_t strip_halo = 4;

/// More samples at once would take the host's memory, and gain no speed.
constexpr std::int64_t most_piece_samples = 24 << 20;

}  // namespace

Rows StripWalk::LevelRows::transfer(const Rect& area, const Placement& place) const {
    const std::int64_t sample_bytes = pixel_bytes / place.column_step;
    const auto size = [](std::int64_t count) { return static_cast<std::size_t>(count); };
    return {size(area.width() * pixel_bytes), size(area.height()), size(place.at(area.x0, area.y0) * sample_bytes),
            size(place.row_step * sample_bytes), size(row_bytes())};
}

StripWalk::StripWalk(DeviceState& device, Queue& queue, const Layout& layout, const Original& original)
    : device_(device),
      queue_(queue),
      layout_(layout),
      original_(original),
      coding_(layout.parameters().defaults.components[0].coding),
      index_type_(index_type_for(layout.parameters(), Direction::analysis)),
      cell_{coding_.block.width + 1, coding_.block.height + 1} {
    const Shape& shape = original.parts.at(0).shape;
    const Rect& area = layout.parameters().size.area;
    // A first guess for a sample, its index, and a block coder's scratch and bytes.
    const std::uint64_t sample_bytes = 6 * size_of(index_type_);
    most_pixels_ =
        std::min<std::int64_t>(static_cast<std::int64_t>(device.available_bytes() / sample_bytes), most_piece_samples) /
        shape.components();
    strip_rows_ = std::max<std::int64_t>(most_pixels_ / area.width() >> cell_.height, 1) << cell_.height;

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
        rows.grids.resize(divide_up(rows.whole.height(), strip_rows_));
    }
    list_grids();
}

void StripWalk::list_grids() {
    const std::int64_t band_rows = coding_.levels > 0 ? strip_rows_ / 2 : strip_rows_;
    for (std::uint32_t tile = 0; tile < layout_.tiles().size(); ++tile) {
        for (const Precinct& precinct : layout_.precincts_of(layout_.tiles()[tile])) {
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
    for (LevelRows& rows : levels_) rows.top = rows.bottom = rows.next = 0;
    while (levels_.back().next < levels_.back().whole.y1) run_strip(static_cast<int>(levels_.size()), visit);
}

void StripWalk::run_strip(int depth, const Visit& visit) {
    LevelRows& rows = levels_[depth - 1];
    const std::int64_t top = std::max<std::int64_t>(rows.next - strip_halo, 0);
    for (std::int64_t plane = 0; plane < rows.planes; ++plane) {
        std::memmove(rows.at(0, rows.top, plane), rows.at(0, top, plane), (rows.bottom - top) * rows.row_bytes());
    }
    rows.top = top;

    const std::int64_t bottom = std::min(rows.next + strip_rows_ + strip_halo, rows.whole.y1);
    if (depth == 1) read_rows(rows, bottom);
    while (rows.bottom < bottom) {
        run_strip(depth - 1, visit);
        rows.bottom = std::min(levels_[depth - 2].next / 2, rows.whole.y1);
    }
    run_in_halves(depth, {0, rows.next, rows.whole.x1, std::min(rows.next + strip_rows_, rows.whole.y1)}, visit);
    rows.next += strip_rows_;
}

void StripWalk::read_rows(LevelRows& rows, std::int64_t bottom) {
    if (bottom == rows.bottom) return;
    const Original::Part& part = original_.parts[0];
    Shape shape = part.shape;
    shape.extent.height = static_cast<std::size_t>(bottom - rows.bottom);
    const std::span memory(rows.at(0, rows.bottom, 0), rows.bytes.data() + rows.bytes.size());
    part.read(rows.bottom,
              {std::as_writable_bytes(memory), shape, {.plane = Bytes(rows.most_rows * rows.row_bytes())}});
    rows.bottom = bottom;
}

void StripWalk::run_in_halves(int depth, const Rect& piece, const Visit& visit) {
    const Rect cells = piece.cells(cell_.width, cell_.height);
    const bool is_least = cells.width() == 1 && cells.height() == 1;
    const std::int64_t pixels = piece.width() * piece.height();
    if (is_least || pixels <= most_pixels_) {
        try {
            return run_piece(depth, piece, visit);
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::memory || is_least) throw;
            most_pixels_ = pixels * 3 / 4;
        }
    }
    Rect first = piece;
    Rect second = piece;
    if (cells.width() >= cells.height()) {
        first.x1 = second.x0 = (cells.x0 + cells.x1) / 2 << cell_.width;
    } else {
        first.y1 = second.y0 = (cells.y0 + cells.y1) / 2 << cell_.height;
    }
    run_in_halves(depth, first, visit);
    run_in_halves(depth, second, visit);
}

void StripWalk::run_piece(int depth, const Rect& piece, const Visit& visit) {
    const Parameters& parameters = layout_.parameters();
    LevelRows& rows = levels_[depth - 1];
    const Rect input = rows.whole.intersect(piece.widened(strip_halo));
    TransformPlan transform(index_type_, {depth, piece});

    Patch pixels{nullptr, original_.parts[0].shape};
    pixels.shape.extent = input.extent();
    pixels.pitches = Patch::aligned_pitches(pixels.shape);
    if (depth == 1) device_.reserve(pixels.memory, Patch::aligned_bytes(pixels.shape));
    const Placement source = depth == 1 ? Placement::of(pixels, input.x0, input.y0)
                                        : transform.add_lows(input, pixels.shape.components(), coding_.reversible);
    PictureMap picture = PictureMap::of(pixels, parameters.size);
    for (int c = 0; c < pixels.shape.components(); ++c) picture.components[c] = source.from_component(c);

    const std::map<std::size_t, BandPlaces> places = add_tiles(transform, depth, piece, picture);
    Batch batch(device_, queue_, layout_);
    const Rect in_bands = coding_.levels > 0 ? band_area(piece) : piece;
    for (const TileGrid& listed : rows.grids[piece.y0 / strip_rows_]) {
        if (listed.grid->area.intersect(in_bands).empty()) continue;
        const Placement& band = places.at(listed.tile)[listed.component][listed.grid->band];
        batch.add_blocks(listed.component, *listed.grid, in_bands, band);
    }
    batch.plan(transform);

    queue_.finish_after([&] {
        for (int plane = 0; plane < rows.planes; ++plane) {
            queue_.write("upload pixels", rows.at(input.x0, input.y0, plane), depth == 1 ? pixels.memory : batch.lows(),
                         rows.transfer(input, source.from_component(plane)));
        }
        if (!batch.transform({{pixels.memory}})) original_.fail_for_sample_out_of_range();
        if (depth < coding_.levels) enqueue_lows(depth, piece, places, batch.lows());
        if (!batch.numbers().empty()) visit(batch);
    });
}

Rect StripWalk::window_of(std::size_t tile, int depth, const Rect& piece) const {
    return layout_.parameters().size.tile_area(tile).band(depth - 1).intersect(piece);
}

std::map<std::size_t, BandPlaces> StripWalk::add_tiles(TransformPlan& transform, int depth, const Rect& piece,
                                                       const PictureMap& picture) const {
    const ImageSize& size = layout_.parameters().size;
    const int shift = depth - 1;
    const Rect tiles = size.tiles_at(
        {piece.x0 << shift, piece.y0 << shift, ((piece.x1 - 1) << shift) + 1, ((piece.y1 - 1) << shift) + 1});
    std::map<std::size_t, BandPlaces> places;
    for (std::int64_t row = tiles.y0; row < tiles.y1; ++row) {
        for (std::int64_t column = tiles.x0; column < tiles.x1; ++column) {
            const auto tile = static_cast<std::size_t>(row * size.tile_columns() + column);
            if (window_of(tile, depth, piece).empty()) continue;
            places[tile] = add_tile(transform, layout_.parameters(), tile, picture);
        }
    }
    return places;
}

void StripWalk::enqueue_lows(int depth, const Rect& piece, const std::map<std::size_t, BandPlaces>& places,
                             const Buffer& lows) {
    LevelRows& next = levels_[depth];
    for (const auto& [tile, bands] : places) {
        const Rect area = window_of(tile, depth, piece).band(1);
        for (int plane = 0; plane < next.planes && !area.empty(); ++plane) {
            queue_.read("download LL", lows, next.at(area.x0, area.y0, plane), next.transfer(area, bands[plane][0]));
        }
    }
}

}  // namespace pelwave::detail
