// What callers can ask about a codestream's main header.

#include <array>
#include <bit>
#include <utility>

#include "openjp2/decompressor.hpp"

using namespace pelwave;
using namespace pelwave::openjp2;

namespace {

void describe_coding(const PelwaveCoding& from, opj_tccp_info_t& to) {
    constexpr std::uint32_t derived = 1, largest_precinct = 1 << 15;
    to.csty = from.precincts != nullptr ? 1 : 0;
    to.numresolutions = from.resolutions;
    to.cblkw = std::countr_zero(from.block.width);
    to.cblkh = std::countr_zero(from.block.height);
    to.cblksty = from.block_style;
    to.qmfbid = from.reversible;
    to.qntsty = from.quantisation_style;
    to.numgbits = from.guard_bits;
    to.roishift = static_cast<OPJ_INT32>(from.roi_shift);
    const std::uint32_t steps = from.quantisation_style == derived ? 1 : 3 * from.resolutions - 2;
    for (std::uint32_t band = 0; band < steps; ++band) {
        to.stepsizes_mant[band] = from.steps[band] & 0x7FF;
        to.stepsizes_expn[band] = from.steps[band] >> 11;
    }
    for (std::uint32_t r = 0; r < from.resolutions; ++r) {
        const PelwaveSize precinct =
            from.precincts != nullptr ? from.precincts[r] : PelwaveSize{largest_precinct, largest_precinct};
        to.prcw[r] = std::countr_zero(precinct.width);
        to.prch[r] = std::countr_zero(precinct.height);
    }
}

void describe_codestream(const InputFile& file, opj_codestream_info_v2_t& to) {
    const PelwaveInfo& info = file.info();
    to.tx0 = info.tile_x0;
    to.ty0 = info.tile_y0;
    to.tdx = info.tile.width;
    to.tdy = info.tile.height;
    to.tw = file.tiles().columns();
    to.th = file.tiles().rows();
    to.nbcomps = info.component_count;
    opj_tile_info_v2_t& tile = to.m_default_tile_info;
    // Scod's bits for SOP and EPH follow that for precincts.
    tile.csty = (info.codings[0]->precincts != nullptr ? 1 : 0) | (info.flags & (PELWAVE_SOP | PELWAVE_EPH)) << 1;
    tile.prg = static_cast<OPJ_PROG_ORDER>(info.order - PELWAVE_LRCP);
    tile.numlayers = info.layers;
    tile.mct = (info.flags & PELWAVE_NO_COLOUR_TRANSFORM) != 0 ? 0 : 1;
    tile.tccp_info = allocate_zeros<opj_tccp_info_t>(info.component_count);
    for (std::uint32_t c = 0; c < info.component_count; ++c) describe_coding(*info.codings[c], tile.tccp_info[c]);
}

void fill_index(const Decompressor& codec, opj_codestream_index_t& index) {
    index.nb_of_tiles = codec.file().tiles().count();
    index.tile_index = allocate_zeros<opj_tile_index_t>(index.nb_of_tiles);
    const std::vector<opj_marker_info_t>& markers = codec.markers();
    index.main_head_start = markers.front().pos;
    index.main_head_end = markers.back().pos + markers.back().len;
    index.marknum = index.maxmarknum = markers.size();
    index.marker = allocate_zeros<opj_marker_info_t>(markers.size());
    std::ranges::copy(markers, index.marker);
}

void print_picture(const PelwaveInfo& info, std::FILE* out) {
    fmt::print(out, "picture: {}x{} at ({}, {})\n", info.width, info.height, info.x0, info.y0);
    for (std::uint32_t c = 0; c < info.component_count; ++c) {
        const PelwaveChannel& component = *info.components[c];
        fmt::print(out, "component {}: {} bits, {}, subsampled {}x{}\n", c, component.bits,
                   is_signed(component.type) ? "signed" : "unsigned", component.dx, component.dy);
    }
}

void print_coding(const InputFile& file, std::FILE* out) {
    const PelwaveInfo& info = file.info();
    fmt::print(out, "tiles: {}x{} of {}x{} from ({}, {})\n", file.tiles().columns(), file.tiles().rows(),
               info.tile.width, info.tile.height, info.tile_x0, info.tile_y0);
    fmt::print(out, "Rsiz {:#06x}, {}, layers: {}, colour transform: {}\n", info.capabilities,
               std::array{"LRCP", "RLCP", "RPCL", "PCRL", "CPRL"}.at(info.order - PELWAVE_LRCP), info.layers,
               (info.flags & PELWAVE_NO_COLOUR_TRANSFORM) == 0);
    for (std::uint32_t c = 0; c < info.component_count; ++c) {
        const PelwaveCoding& coding = *info.codings[c];
        fmt::print(out, "coding {}: {} wavelet, {} resolutions, code-blocks of {}x{} in style {:#04x}, {} guard bits\n",
                   c, coding.reversible != 0 ? "5/3" : "9/7", coding.resolutions, coding.block.width,
                   coding.block.height, coding.block_style, coding.guard_bits);
    }
}

/// Null if `fill` fails.
template <typename Result, typename Fill>
Result* made_for(opj_codec_t* codec, Fill fill, void (*destroy)(Result**)) {
    Result* result = nullptr;
    const auto make = [&](const Decompressor& own) { fill(own, *(result = allocate_zeros<Result>(1))); };
    if (with_codec<Decompressor>(codec, make) == OPJ_FALSE) destroy(&result);
    return result;
}

}  // namespace

opj_codestream_info_v2_t* opj_get_cstr_info(opj_codec_t* codec) {
    const auto fill = [](const Decompressor& own, opj_codestream_info_v2_t& info) {
        describe_codestream(own.file(), info);
    };
    return made_for(codec, fill, opj_destroy_cstr_info);
}

void opj_destroy_cstr_info(opj_codestream_info_v2_t** cstr_info) {
    if (cstr_info == nullptr || *cstr_info == nullptr) return;
    std::free((*cstr_info)->m_default_tile_info.tccp_info);
    std::free(std::exchange(*cstr_info, nullptr));
}

opj_codestream_index_t* opj_get_cstr_index(opj_codec_t* codec) {
    return made_for(codec, fill_index, opj_destroy_cstr_index);
}

void opj_destroy_cstr_index(opj_codestream_index_t** cstr_index) {
    if (cstr_index == nullptr || *cstr_index == nullptr) return;
    std::free((*cstr_index)->marker);
    std::free((*cstr_index)->tile_index);
    std::free(std::exchange(*cstr_index, nullptr));
}

void opj_dump_codec(opj_codec_t* codec, OPJ_INT32 info_flag, FILE* output_stream) {
    with_codec<Decompressor>(codec, [&](const Decompressor& own) {
        std::FILE* const out = &given(output_stream, "file");
        if ((info_flag & OPJ_IMG_INFO) != 0) print_picture(own.file().info(), out);
        if ((info_flag & OPJ_J2K_MH_INFO) != 0) print_coding(own.file(), out);
        if ((info_flag & OPJ_J2K_MH_IND) == 0) return;
        for (const opj_marker_info_t& marker : own.markers())
            fmt::print(out, "marker {:#06x}: {} bytes at {}\n", marker.type, marker.len, marker.pos);
    });
}
