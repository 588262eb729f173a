#pragma once

#include <cstdlib>

#include "codec/decode/open_request.hpp"
#include "codec/tile_transform.hpp"

// All that the host does with a JPEG 2000 file. It aborts where a kernel would be sent outside a buffer.
namespace pelwave::fuzz {

inline void require(bool condition) {
    if (!condition) std::abort();
}

inline DecodeOptions options_from(ByteSpan choices) {
    const auto chosen = [&](int bit) { return (choices[0] >> bit & 1) != 0; };
    DecodeOptions options{.reduce = chosen(0) ? 1 + choices[1] % 3 : 0,
                          .colours = chosen(1) ? Colours::srgb : Colours::channels,
                          .partial = chosen(2),
                          .limits = {.resolutions = 2000, .precincts = 5000, .blocks = 20000, .packets = 100000}};
    if (chosen(3)) options.region = Box{choices[1] % 32U, choices[2] % 32U, 1 + choices[1] / 8U, 1 + choices[2] / 8U};
    if (chosen(4)) options.layers = 1 + choices[2] % 3;
    if (chosen(5)) options.components = {choices[2] % 3};
    return options;
}

inline void plan_decoding(detail::OpenFile& file, const Selection& selection) {
    using namespace detail;
    OpenRequest request(file, selection);
    PacketPlans plans(1);
    request.plan_packets(plans);
    const Layout& layout = request.packet_plan()->layout();
    const Parameters& parameters = layout.parameters();
    const DecodeWindow& wanted = request.window();
    const SampleType index_type = index_type_for(parameters, Direction::synthesis);
    TransformPlan transforms(Direction::synthesis, index_type);
    const PictureMap picture{SampleType::u32, std::vector<Placement>(wanted.windows.size())};
    std::vector<std::uint32_t> blocks;
    for (const std::size_t tile : wanted.tiles(parameters.size)) {
        const BandPlaces places = add_tile(transforms, parameters, tile, picture, wanted);
        const auto indices = static_cast<std::int64_t>(transforms.band_bytes() / size_of(index_type));
        layout.for_each_block(tile, wanted,
                              [&](std::uint32_t block, std::size_t component, int band, const Rect& area) {
                                  const Placement& place = places.at(component).at(band);
                                  require(!area.empty() && area.x0 >= place.x && area.y0 >= place.y &&
                                          area.x1 - place.x <= place.row_step);
                                  require((area.y1 - place.y) * place.row_step <= place.component_step &&
                                          place.at(area.x1 - 1, area.y1 - 1) < indices);
                                  blocks.push_back(block);
                              });
    }
    require(!request.is_all_wanted() || (blocks.size() == layout.block_count() && std::ranges::is_sorted(blocks)));

    SegmentPack pack(file.source, request.packets().coded(), blocks);
    pack.fetch();
    for (const Segment& segment : pack.coded().segments) {
        require(segment.offset + segment.length <= pack.size());
        require(segment.length == 0 || pack.offset_in_file(segment.offset) + segment.length <= request.headers.end);
    }
}

/// The last three bytes choose the options. Returns whether the rest was taken for a file.
inline bool read_codestream(ByteSpan input) {
    if (input.size() < 3) return false;
    const MemorySource source(input.first(input.size() - 3));
    const DecodeOptions options = options_from(input.last(3));
    try {
        if (!options.partial) inspect(source, options.limits);
        detail::OpenFile once(source, {options.partial, options.limits});
        plan_decoding(once, selection_of(options));
        // The second request goes by the indexes that the first has left.
        const Reader reader(source.memory(), {options.partial, options.limits});
        for (int request = 0; request < 2; ++request) plan_decoding(reader.file(), selection_of(options));
    } catch (const Error&) {
        return false;
    }
    return true;
}

}  // namespace pelwave::fuzz
