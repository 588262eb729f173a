#include "codec/transcode/recoded_parameters.hpp"

#include <utility>

#include "codec/encode/encode_parameters.hpp"
#include "codec/transcode/block_recoder.hpp"
#include "support/band_order.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

template <typename SomeParameters, typename Visit>
void for_each_tile_setting(SomeParameters& parameters, Visit&& visit) {
    visit(parameters.defaults);
    for (auto& [index, tile] : parameters.tile_overrides) visit(tile);
}

/// Ccap15 (T.814, A.3).
std::uint16_t ht_capabilities(const Parameters& parameters) {
    constexpr int bound = 0x1F, irreversible = 0x20, heterogeneous = 0x800, has_roi = 0x1000;
    int flags = parameters.tile_overrides.empty() ? 0 : heterogeneous;
    int largest = 0;
    for_each_tile_setting(parameters, [&](const TileParameters& tile) {
        largest = std::max(largest, capabilities_of(tile) & bound);
        for (const ComponentParameters& component : tile.components) {
            flags |= (component.coding.reversible ? 0 : irreversible) | (component.roi_shift != 0 ? has_roi : 0);
        }
    });
    return static_cast<std::uint16_t>(flags | largest);
}

}  // namespace

Parameters recoded_parameters(Parameters parameters, BlockCoder coder, std::vector<std::string>& warnings) {
    // App 2E orders HTJ2K by resolution.
    const bool stays_imf = is_imf_profile(parameters.size.rsiz) && coder == BlockCoder::ht;
    int most_layers = 1;
    bool changed_order = false;
    for_each_tile_setting(parameters, [&](TileParameters& tile) {
        most_layers = std::max(most_layers, std::exchange(tile.layers, 1));
        if (stays_imf) tile.order = Progression::rpcl;
        changed_order |= !std::exchange(tile.volumes, {}).empty();
        for (ComponentParameters& component : tile.components)
            component.coding.style = recoded_style(component.coding.style, coder);
    });
    std::erase_if(parameters.tile_overrides, [&](const auto& tile) { return tile.second == parameters.defaults; });
    if (most_layers > 1) warnings.push_back(fmt::format("the {} quality layers are merged into one", most_layers));
    if (changed_order) warnings.emplace_back("the changes of the packets' order (POC) are dropped");

    std::uint16_t& rsiz = parameters.size.rsiz;
    const int profile = (rsiz & rsiz_part2) != 0 ? 0 : rsiz & ~rsiz_ht;
    // The first two profiles only promise that the file is simple.
    if (profile > 2 && !stays_imf)
        warnings.push_back(fmt::format("the file no longer claims its profile (Rsiz {:#06x})", profile));
    if (is_cinema_profile(profile))
        warnings.emplace_back("the samples are cinema's X'Y'Z', which the new file does not say");
    rsiz = static_cast<std::uint16_t>((rsiz & ~profile & ~rsiz_ht) | (coder == BlockCoder::ht ? rsiz_ht : 0));
    parameters.ht_capabilities = coder == BlockCoder::ht ? ht_capabilities(parameters) : 0;
    return parameters;
}

SampleType recoding_index_type(const Parameters& parameters) {
    // A packet holds no more than 164 passes of a block.
    constexpr int most_planes = 55;
    int planes = 0;
    for_each_tile_setting(parameters, [&](const TileParameters& tile) {
        for (const ComponentParameters& component : tile.components) {
            for (int band = 0; band < band_count(component.coding.levels); ++band)
                planes = std::max(planes, component.planes(band));
        }
    });
    if (planes > most_planes) {
        fail(ErrorKind::unsupported, "blocks of {} bit-planes cannot be carried over exactly; the most is {}", planes,
             most_planes);
    }
    return planes < 15 ? SampleType::i16 : planes < 30 ? SampleType::i32 : SampleType::i64;
}

}  // namespace pelwave::detail
