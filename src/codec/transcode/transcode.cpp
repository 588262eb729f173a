#include <pelwave/transcode.hpp>

#include <utility>

#include "codec/encode/encode_parameters.hpp"
#include "codec/tile_transform.hpp"
#include "codec/transcode/block_recoder.hpp"
#include "codec/transcode/kept_boxes.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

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

Parameters recoded_parameters(Parameters parameters, BlockCoder coder, std::vector<std::string>& warnings) {
    int most_layers = 1;
    bool changed_order = false;
    for_each_tile_setting(parameters, [&](TileParameters& tile) {
        most_layers = std::max(most_layers, std::exchange(tile.layers, 1));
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
    if (profile > 2) warnings.push_back(fmt::format("the file no longer claims its profile (Rsiz {:#06x})", profile));
    if (is_cinema_profile(profile))
        warnings.emplace_back("the samples are cinema's X'Y'Z', which the new file does not say");
    rsiz = static_cast<std::uint16_t>((rsiz & ~profile & ~rsiz_ht) | (coder == BlockCoder::ht ? rsiz_ht : 0));
    parameters.ht_capabilities = coder == BlockCoder::ht ? ht_capabilities(parameters) : 0;
    return parameters;
}

/// Every index comes with the bit that marks its middle.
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

void recode_in_batches(DeviceState& device, OpenFile& file, const Layout& layout, BlockRecoder& recoder) {
    const std::uint64_t room =
        std::min({device.available_bytes() / 2, device.info().limits.allocation_bytes, std::uint64_t{1} << 30});
    BlockBatch batch{recoding_index_type(layout.parameters()), {}};
    std::vector<std::uint32_t> numbers;
    std::uint64_t bytes = 0;
    std::int64_t indices = 0;
    const auto flush = [&] {
        SegmentPack pack;
        pack.add(file.source, file.coded(), numbers);
        recoder.add({batch.index_type, std::exchange(batch.blocks, {})}, pack);
        numbers.clear();
        bytes = indices = 0;
    };
    for (std::size_t tile = 0; tile < layout.tiles().size(); ++tile) {
        const std::vector<ComponentParameters>& components = layout.parameters().tile(tile).components;
        layout.for_each_block(tile, {}, [&](std::uint32_t number, std::size_t component, int band, const Rect& area) {
            const Placement place{area.x0, area.y0, indices, round_up(area.width(), 8)};
            QuantisedBlock block = quantised_block(components[component], band, area, place, Direction::synthesis);
            block.half_steps = true;
            // The indices keep their shift, as the header keeps its RGN.
            block.roi_shift = 0;
            batch.blocks.push_back(block);
            numbers.push_back(number);
            indices += area.height() * place.row_step;
            bytes += recoder.bytes_for(block, batch.index_type);
            if (bytes >= room) flush();
        });
    }
    if (!numbers.empty()) flush();
}

}  // namespace

std::vector<std::string> transcode(const Device& device, const Source& source, Sink& sink,
                                   const TranscodeOptions& options) {
    if (options.coder == BlockCoder::mixed)
        fail(ErrorKind::argument, "a file is transcoded to HT or to Part 1, not to a mix");
    const Container container = !options.in_boxes                 ? Container::bare
                                : options.coder == BlockCoder::ht ? Container::jph
                                                                  : Container::jp2;
    const DecodeOptions reading{.colours = Colours::components, .limits = options.limits};
    OpenFile file(source, reading);
    std::vector<std::string> warnings = check_container(file, container);
    const Parameters recoded = recoded_parameters(file.headers.parameters, options.coder, warnings);

    std::shared_ptr<PacketPlan> packets;
    const Layout& old_layout = file.packet_plan(packets)->layout;
    BlockRecoder recoder(device.state(), options.coder, old_layout.block_count());
    recode_in_batches(device.state(), file, old_layout, recoder);

    const Layout layout(recoded, options.limits);
    const bool has_plt =
        std::ranges::any_of(file.headers.tiles, [](const TileData& tile) { return !tile.packet_lengths.empty(); });
    CodestreamWriter writer(layout, {.tlm = !file.headers.tlm.empty(), .plt = has_plt});
    const Assembly& assembly = writer.write(recoder.coded());
    const AssembledFile codestream(assembly, recoder.bytes());
    std::uint64_t bytes = codestream.size();
    for (const ByteRange& remark : file.headers.remarks) bytes += remark.size();
    const auto write_codestream = [&] {
        const std::uint64_t main_header = assembly.pieces[0].length;
        copy_bytes(codestream, {0, main_header}, sink);
        for (const ByteRange& remark : file.headers.remarks) copy_bytes(source, remark, sink);
        copy_bytes(codestream, {main_header, codestream.size()}, sink);
    };
    options.in_boxes ? write_in_boxes(file, container, bytes, sink, write_codestream) : write_codestream();

    std::ranges::copy(file.warnings(), std::back_inserter(warnings));
    return warnings;
}

}  // namespace pelwave
