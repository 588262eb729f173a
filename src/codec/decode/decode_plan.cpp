#include "codec/decode/decode_plan.hpp"

namespace pelwave::detail {

namespace {

SampleType unsigned_type(std::size_t bytes) {
    return Format::integer(8 * static_cast<int>(bytes)).type();
}

bool has_colour_transform(const PieceJob& job) {
    const Parameters& parameters = job.parameters();
    return !job.wanted.windows[0].empty() && (parameters.defaults.colour_transform ||
                                              std::ranges::any_of(parameters.tile_overrides, [](const auto& tile) {
                                                  return tile.second.colour_transform;
                                              }));
}

/// The targets by component, if the outputs are just the decoded components and the kernels can write them there.
std::optional<PictureMap> direct_map(const PieceJob& job) {
    const std::vector<Rect>& windows = job.wanted.windows;
    if (job.recipe.srgb) return std::nullopt;
    PictureMap map{unsigned_type(job.targets[0].sample_bytes), std::vector<Placement>(windows.size()), job.buffer};
    std::vector<bool> is_placed(windows.size());
    for (std::size_t output = 0; output < job.targets.size(); ++output) {
        const ChannelSource& source = job.recipe.sources[output];
        if (source.column >= 0 || is_placed[source.component] ||
            job.targets[output].sample_bytes != size_of(map.sample)) {
            return std::nullopt;
        }
        is_placed[source.component] = true;
        map.components[source.component] = job.targets[output].place;
    }
    for (std::size_t c = 0; c < windows.size(); ++c) {
        if (!is_placed[c] && !windows[c].empty()) return std::nullopt;
    }
    for (int c = 1; c < 3 && has_colour_transform(job); ++c) {
        if (map.components[c] != map.components[0].from_component(c)) return std::nullopt;
    }
    return map;
}

PictureMap map_in_planes(const PieceJob& job, PlaneArena& arena) {
    const std::vector<Rect>& windows = job.wanted.windows;
    int bits = 1;
    for (std::size_t c = 0; c < windows.size(); ++c) {
        if (!windows[c].empty()) bits = std::max(bits, job.parameters().size.components[c].bits);
    }
    PictureMap map{Format::integer(bits).type(), {}};
    for (auto first = windows.begin(); first != windows.end();) {
        const auto end = std::find_if(first, windows.end(), [&](const Rect& window) { return window != *first; });
        const Placement planes = arena.add(first->empty() ? Rect{} : *first, static_cast<int>(end - first), map.sample);
        for (int c = 0; first != end; ++first) map.components.push_back(planes.from_component(c++));
    }
    return map;
}

}  // namespace

DecodePlan::DecodePlan(DeviceState& device, std::vector<PieceJob> jobs, RecentTable& recent_table)
    : jobs_(std::move(jobs)) {
    BlockBatch batch;
    std::vector<PictureMap> maps;
    for (const PieceJob& job : jobs_) {
        batch.index_type = std::max(batch.index_type, index_type_for(job.parameters(), Direction::synthesis));
        if (std::optional<PictureMap> map = direct_map(job)) maps.push_back(std::move(*map));
    }
    const bool is_direct = maps.size() == jobs_.size();
    PlaneArena planes;
    if (!is_direct) {
        maps.clear();
        for (const PieceJob& job : jobs_) maps.push_back(map_in_planes(job, planes));
    }

    TransformPlan transforms(Direction::synthesis, batch.index_type);
    for (const PieceJob& job : jobs_) {
        const PictureMap& map = maps[blocks_.size()];
        std::vector<std::uint32_t>& blocks = blocks_.emplace_back();
        for (const std::size_t tile : job.wanted.tiles(job.parameters().size)) {
            const BandPlaces places = add_tile(transforms, job.parameters(), tile, map, job.wanted);
            const std::vector<ComponentParameters>& components = job.parameters().tile(tile).components;
            job.packets->layout.for_each_block(
                tile, job.wanted, [&](std::uint32_t block, std::size_t c, int band, const Rect& area) {
                    blocks.push_back(block);
                    batch.blocks.push_back(
                        quantised_block(components[c], band, area, places[c][band], Direction::synthesis));
                });
        }
    }
    device.reserve(indices_, transforms.band_bytes());
    device.reserve(lows_, transforms.low_bytes());
    coder_ = make_block_decoder(device, batch);
    levels_ = transforms.batch(device);
    if (is_direct) return;
    device.reserve(planes_, planes.bytes());
    for (std::size_t first = 0, end = 0; first < jobs_.size(); first = end) {
        while (end < jobs_.size() && jobs_[end].buffer == jobs_[first].buffer) ++end;
        renderers_.emplace_back(device, std::span(jobs_).subspan(first, end - first),
                                std::span(maps).subspan(first, end - first), recent_table);
    }
}

void DecodePlan::enqueue(Queue& queue, const Buffer& bytes, const std::vector<PictureBuffer>& targets) {
    coder_->enqueue(queue, bytes, indices_);
    levels().enqueue(queue, {renderers_.empty() ? targets : std::vector<PictureBuffer>{{planes_}}, lows_, indices_});
    for (std::size_t index = 0; index < renderers_.size(); ++index) {
        renderers_[index].enqueue(queue, planes_, targets[index]);
    }
}

}  // namespace pelwave::detail
