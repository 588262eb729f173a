#include "codec/decode/open_file.hpp"

namespace pelwave::detail {

OpenFile::OpenFile(const Source& from, const ReaderOptions& chosen) : source(from), options(chosen) {}

OpenFile::OpenFile(std::shared_ptr<const Source> from, const ReaderOptions& chosen)
    : learnt_(std::make_unique<Learnt>(std::move(from))), source(*learnt_->source), options(chosen) {
    if (options.labels) apply_labels(*options.labels, size(), structure);
}

void OpenFile::prefetch(std::vector<ByteRange> ranges) const {
    if (learnt_ && learnt_->cache != nullptr) learnt_->cache->prefetch(std::move(ranges));
}

/// A tile's headers are spread over all its bytes, so one read of it costs less than one for each header.
void OpenFile::prefetch_tiles(const std::vector<std::size_t>& tiles, const DecodeWindow& window) const {
    std::vector<ByteRange> ranges;
    if (learnt_->tile_index) {
        for (const IndexedPart& part : *learnt_->tile_index) {
            if (std::ranges::binary_search(tiles, part.tile)) ranges.push_back(part.bytes);
        }
    } else if (tiles.size() == size().tile_count()) {
        ranges.push_back(main.tile_bytes);
    }
    // Low resolutions that come first take a small share, which reading ahead finds.
    const TileParameters& coding = main.parameters.defaults;
    const bool by_resolution = coding.order == Progression::rlcp || coding.order == Progression::rpcl ||
                               (coding.order == Progression::lrcp && coding.layers == 1);
    const bool is_overview = window.reduce > 0 && by_resolution && tiles.size() == size().tile_count();
    for (ByteRange& range : ranges) {
        if (is_overview) range.end = range.begin + (range.size() >> window.reduce);
    }
    prefetch(std::move(ranges));
}

void OpenFile::learn_tiles(const std::vector<std::size_t>& tiles) {
    std::vector<std::size_t> unknown;
    std::ranges::copy_if(tiles, std::back_inserter(unknown),
                         [&](std::size_t tile) { return !learnt_->tiles.contains(tile); });
    if (unknown.empty()) return;
    const auto headers = std::make_shared<Headers>(main);
    headers->tile_index = learnt_->tile_index;
    headers->skips_later_tiles = options.skip_later_tiles && learnt_->tiles.empty();
    read_tile_parts(source, *headers, options.limits, unknown, options.partial);
    learnt_->tile_index = headers->tile_index;
    for (auto& [tile, data] : headers->tiles) {
        data.packet_index = std::make_shared<PacketIndex>();
        learnt_->tiles[tile] = headers;
    }
}

Headers OpenFile::headers_of(const std::vector<std::size_t>& tiles, const DecodeWindow& window) {
    Headers headers = main;
    if (!learnt_) {
        read_tile_parts(source, headers, options.limits, tiles, options.partial);
        return headers;
    }
    const std::lock_guard lock(learnt_->mutex);
    if (learnt_->cache != nullptr) {
        if (!learnt_->tile_index) learnt_->tile_index = read_tlm(source, main);
        prefetch_tiles(tiles, window);
    }
    learn_tiles(tiles);
    for (const std::size_t tile : tiles) {
        const Headers& own = *learnt_->tiles.at(tile);
        headers.tiles.emplace_hint(headers.tiles.end(), tile, own.tiles.at(tile));
        if (const auto found = own.parameters.tile_overrides.find(tile); found != own.parameters.tile_overrides.end())
            headers.parameters.tile_overrides.insert(*found);
        headers.end = std::max(headers.end, own.end);
        headers.is_truncated |= own.is_truncated;
        for (const std::string& warning : own.warnings) {
            if (std::ranges::count(headers.warnings, warning) == 0) headers.warnings.push_back(warning);
        }
    }
    return headers;
}

}  // namespace pelwave::detail
