#include "codec/decode/open_request.hpp"

#include <set>

#include "codec/tile_transform.hpp"
#include "codestream/file_info.hpp"
#include "codestream/packet_census.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

void check_selection(const Selection& selection) {
    if (selection.reduce < 0 || selection.reduce > max_levels) {
        fail(ErrorKind::argument, "the reduction must be 0 to {}, not {}", max_levels, selection.reduce);
    }
    if (selection.layers && *selection.layers < 1)
        fail(ErrorKind::argument, "the layers must be 1 or more, not {}", *selection.layers);
    if (const auto& box = selection.region;
        box && (box->width == 0 || box->height == 0 || box->z != 0 || box->depth != 1)) {
        fail(ErrorKind::argument, "a region is flat, and has a width and a height above 0");
    }
    if (selection.is_finished()) {
        output_colour_of(selection, 8);
    } else if (selection.output_bits != 0 || selection.output_ycbcr) {
        fail(ErrorKind::argument, "only the finished picture can have other bits, or be made Y'CbCr");
    }
    std::set<int> seen;
    for (const int component : selection.components) {
        if (component < 0) fail(ErrorKind::argument, "components are numbered from 0, not {}", component);
        if (!seen.insert(component).second) fail(ErrorKind::argument, "component {} is asked for twice", component);
    }
}

namespace {

Selection checked(const Selection& selection) {
    check_selection(selection);
    return selection;
}

}  // namespace

OpenRequest::OpenRequest(OpenFile& from, const Selection& wanted)
    : file(from), selection(file.structure, file.main, checked(wanted)), window_(window_for(selection.area)) {
    const ParseLimits& limits = file.options.limits;
    // The components of a colour transform lie on one grid, so it adds no tile.
    const std::vector<std::size_t> tiles = window_.tiles(size());
    declared_ = check_counts(file.main.parameters, limits, tiles);
    headers = file.headers_of(tiles, window_);
    if (!headers.parameters.tile_overrides.empty()) declared_ = check_counts(headers.parameters, limits, tiles);
    if (file.options.skip_colour_transform) {
        headers.parameters.defaults.colour_transform = false;
        for (auto& [tile, own] : headers.parameters.tile_overrides) own.colour_transform = false;
    }
    for (const std::size_t tile : tiles) has_colour_transform_ |= headers.parameters.tile(tile).colour_transform;
    if (has_colour_transform_) window_ = window_for(selection.area);

    for (std::size_t c = 0; c < size().components.size(); ++c) {
        const int bits = size().components[c].bits;
        if (bits > 32 && !window_.windows[c].empty()) {
            fail(ErrorKind::unsupported, "samples of {} bits are past the 32 that the arithmetic holds", bits);
        }
    }
    index_type_for(headers.parameters, Direction::synthesis);
    for (const std::size_t tile : tiles) check_tile(tile);
    check_packets_are_there();
}

double OpenRequest::wanted_samples() const {
    double samples = 0;
    for (const Rect& window : window_.windows) samples += static_cast<double>(window.width() * window.height());
    return samples;
}

void OpenRequest::check_packets_are_there() {
    const auto lack = lack_of_packets(file.source, headers, file.options.limits, declared_, wanted_samples());
    if (lack && !file.options.partial) fail(ErrorKind::cut_short, "cut short: {}{}", *lack, partial_advice);
    is_hollow_ = lack.has_value();
}

void OpenRequest::check_tables_fit(double bytes_per_block, std::uint64_t budget) const {
    if (!is_hollow_) return;
    constexpr double bytes_per_precinct = 100;
    const double bytes = (bytes_per_block * declared_.blocks + bytes_per_precinct * declared_.precincts) *
                         wanted_samples() / declared_.samples;
    if (bytes <= static_cast<double>(budget)) return;
    fail(ErrorKind::memory,
         "nearly all packets are missing, and listing the empty code-blocks would take about {:.0f} bytes, past the "
         "memory budget of {}",
         bytes, budget);
}

void OpenRequest::check_tile(std::size_t tile) const {
    const std::vector<ComponentParameters>& components = headers.parameters.tile(tile).components;
    for (std::size_t c = 0; c < components.size(); ++c) {
        const int levels = components[c].coding.levels;
        if (selection.reduce <= levels || window_.windows[c].empty()) continue;
        fail(ErrorKind::argument, "the picture can be reduced {} times at most, by its wavelet levels, not {}", levels,
             selection.reduce);
    }
}

DecodeWindow OpenRequest::window_for(const Rect& part) const {
    return selection.window_for(size(), part, has_colour_transform_);
}

bool OpenRequest::is_all_wanted() const {
    return window_.is_whole_picture(size()) && selection.layers >= headers.parameters.defaults.layers;
}

std::vector<std::string> OpenRequest::warnings() const {
    std::vector<std::string> all = selection.warnings;
    std::ranges::move(codestream_warnings(file.source, file.structure, headers), std::back_inserter(all));
    if (packets_) all.insert(all.end(), packets_->warnings().begin(), packets_->warnings().end());
    return all;
}

FileInfo OpenRequest::info() const {
    FileInfo info = file_info(file.source, file.structure, headers);
    info.extent = selection.area.extent();
    info.channels = selection.outputs;
    info.mapping.clear();
    info.metadata = selection.metadata;
    info.warnings = warnings();
    return info;
}

std::optional<DecodeWindow> OpenRequest::window_of_whole_packets() const {
    // A window of a larger tile may well miss some of its precincts, which have at most 2^15 samples a side.
    constexpr std::int64_t largest_precinct = 1 << 15;
    Rect area;
    for (const auto& [tile, data] : headers.tiles) {
        const auto has_precincts = [](const ComponentParameters& own) { return !own.coding.precincts.empty(); };
        if (std::ranges::any_of(headers.parameters.tile(tile).components, has_precincts)) return std::nullopt;
        area = area.join(size().tile_area(tile));
    }
    if (std::max(area.width(), area.height()) > largest_precinct) return std::nullopt;
    DecodeWindow whole = window_;
    for (std::size_t c = 0; c < whole.windows.size(); ++c) {
        if (!whole.windows[c].empty()) whole.windows[c] = size().component_area(area, c).band(whole.reduce);
    }
    return whole;
}

void OpenRequest::plan_packets(PacketPlans& recent) {
    if (plan_) return;
    const auto plan_for = [&](const DecodeWindow& window) {
        return recent.find_or_make(
            [&](const PacketPlan& plan) {
                return plan.layout().wanted() == window && plan.layout().parameters() == headers.parameters;
            },
            [&] { return std::make_shared<PacketPlan>(headers.parameters, file.options.limits, window); });
    };
    // Without precincts every window of a tile needs the same packets, so an open file parses them once.
    const bool is_region = selection.area != size().area.band(selection.reduce);
    const auto whole = is_region && file.kept_packets() != nullptr ? window_of_whole_packets() : std::nullopt;
    if (!whole) {
        plan_ = plan_for(window_);
        return;
    }
    packets_ = file.kept_packets()->find_or_make(
        [&](const ParsedPackets& kept) { return kept.plan()->layout().wanted() == *whole; },
        [&] { return parse_packets(plan_for(*whole)); });
    plan_ = packets_->plan();
}

std::shared_ptr<ParsedPackets> OpenRequest::parse_packets(std::shared_ptr<PacketPlan> plan) {
    auto parsed = std::make_shared<ParsedPackets>(std::move(plan), file.source, headers, file.options.partial);
    if (headers.lacks_packets && !file.options.partial) check_packets_are_there();
    return parsed;
}

const ParsedPackets& OpenRequest::packets() {
    if (!packets_) packets_ = parse_packets(plan_);
    return *packets_;
}

void OpenRequest::list_blocks(const Rect& part, std::vector<std::uint32_t>& blocks) const {
    const DecodeWindow window = window_for(part);
    for (const std::size_t tile : window.tiles(size())) {
        plan_->layout().for_each_block(
            tile, window, [&](std::uint32_t block, std::size_t, int, const Rect&) { blocks.push_back(block); });
    }
}

SegmentPack OpenRequest::pack_of(const Rect& part) {
    if (part == selection.area && is_all_wanted()) return fetched({file.source, packets().coded(), headers.end});
    std::vector<std::uint32_t> blocks;
    list_blocks(part, blocks);
    return pack_of(blocks);
}

SegmentPack OpenRequest::pack_of(std::span<const std::uint32_t> blocks) {
    return fetched({file.source, packets().coded(), blocks});
}

SegmentPack OpenRequest::fetched(SegmentPack pack) const {
    if (file.source.is_local()) return pack;
    file.prefetch(pack.ranges());
    pack.fetch();
    return pack;
}

}  // namespace pelwave::detail
