#include "codec/decode/decode_plan.hpp"

namespace pelwave::detail {

namespace {

SampleType unsigned_type(std::size_t bytes) {
    return Format::integer(8 * static_cast<int>(bytes)).type();
}

bool has_colour_transform(const WindowJob& job) {
    const Parameters& parameters = job.parameters();
    return !job.window.windows[0].empty() && (parameters.defaults.colour_transform ||
                                              std::ranges::any_of(parameters.tile_overrides, [](const auto& tile) {
                                                  return tile.second.colour_transform;
                                              }));
}

/// The targets by component, if the outputs are just the decoded components and the kernels can write them there.
std::optional<PictureMap> direct_map(const WindowJob& job) {
    const std::vector<Rect>& windows = job.window.windows;
    if (job.recipe.finish || job.blocks) return std::nullopt;
    const std::vector<ChannelPlace>& targets = job.outputs[0].targets;
    PictureMap map{unsigned_type(targets[0].sample_bytes), std::vector<Placement>(windows.size()),
                   job.outputs[0].buffer};
    std::vector<bool> is_placed(windows.size());
    for (std::size_t output = 0; output < targets.size(); ++output) {
        const ChannelSource& source = job.recipe.sources[output];
        const bool is_rendered =
            source.column >= 0 || source.widens_half || job.parameters().size.components[source.component].table;
        if (is_rendered || is_placed[source.component] || targets[output].sample_bytes != size_of(map.sample)) {
            return std::nullopt;
        }
        is_placed[source.component] = true;
        map.components[source.component] = targets[output].place;
    }
    for (std::size_t c = 0; c < windows.size(); ++c) {
        if (!is_placed[c] && !windows[c].empty()) return std::nullopt;
    }
    for (int c = 1; c < 3 && has_colour_transform(job); ++c) {
        if (map.components[c] != map.components[0].from_component(c)) return std::nullopt;
    }
    return map;
}

PictureMap map_in_planes(const WindowJob& job, PlaneArena& arena) {
    const std::vector<Rect>& windows = job.window.windows;
    int bits = 1;
    for (std::size_t c = 0; c < windows.size(); ++c) {
        const ComponentSize& component = job.parameters().size.components[c];
        if (!windows[c].empty()) bits = std::max(bits, component.table ? 32 : component.bits);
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

DecodePlan::DecodePlan(Workspace& workspace, std::vector<WindowJob> jobs, RecentTable& recent_table)
    : workspace_(workspace),
      jobs_(std::move(jobs)),
      indices_(workspace.buffer("indices")),
      ll_bands_(workspace.buffer("LL bands")),
      planes_(workspace.buffer("decoded planes")) {
    BlockBatch batch;
    std::vector<PictureMap> maps;
    for (const WindowJob& job : jobs_) {
        batch.index_type = std::max(batch.index_type, index_type_for(job.parameters(), Direction::synthesis));
        if (std::optional<PictureMap> map = direct_map(job)) maps.push_back(std::move(*map));
    }
    const bool is_direct = maps.size() == jobs_.size();
    PlaneArena planes;
    if (!is_direct) {
        maps.clear();
        for (const WindowJob& job : jobs_) maps.push_back(map_in_planes(job, planes));
    }

    TransformPlan transforms(Direction::synthesis, batch.index_type);
    std::vector<Renderer::Item> items;
    for (std::size_t index = 0; index < jobs_.size(); ++index) {
        const WindowJob& job = jobs_[index];
        for (const std::size_t tile : job.window.tiles(job.parameters().size)) {
            const BandPlaces places = add_tile(transforms, job.parameters(), tile, maps[index], job.window);
            const std::vector<ComponentParameters>& components = job.parameters().tile(tile).components;
            job.packets->layout().for_each_block(
                tile, job.window, [&](std::uint32_t block, std::size_t c, int band, const Rect& area) {
                    if (job.blocks && !std::ranges::binary_search(*job.blocks, block)) return;
                    batch.blocks.push_back(
                        quantised_block(components[c], band, area, places[c][band], Direction::synthesis));
                });
        }
        for (const OutputJob& output : job.outputs) items.push_back({job, output, maps[index]});
    }
    index_bytes_ = transforms.band_bytes();
    plane_bytes_ = planes.bytes();
    coder_ = make_block_decoder(workspace, batch);
    // The block coder is done before the first LL band is made.
    ll_bytes_ = std::max(transforms.low_bytes(), coder_->spare_bytes());
    levels_ = transforms.batch(workspace.device());
    if (!is_direct) renderer_.emplace(workspace.device(), items, recent_table);
}

void DecodePlan::reserve() {
    indices_.reserve(index_bytes_);
    ll_bands_.reserve(ll_bytes_);
    if (renderer_) planes_.reserve(plane_bytes_);
}

void DecodePlan::release() {
    workspace_.give_back({&indices_, &ll_bands_, &planes_});
}

void DecodePlan::enqueue(Queue& queue, const Buffer& bytes, const std::vector<PictureBuffer>& targets) {
    coder_->enqueue(queue, bytes, indices_.get(), ll_bands_.get());
    levels_->enqueue(
        queue, {renderer_ ? std::vector<PictureBuffer>{{planes_.get()}} : targets, ll_bands_.get(), indices_.get()});
    if (renderer_) renderer_->enqueue(queue, planes_.get(), targets);
}

}  // namespace pelwave::detail
