#include "openjp2/encode_settings.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "openjp2/image.hpp"

namespace pelwave::openjp2 {

namespace {

/// The bits of `csty`, which are those of Scod.
constexpr int has_precincts = 1, has_sop = 2, has_eph = 4;

void refuse_what_is_missing(const opj_cparameters_t& parameters) {
    const auto refuse_if = [](bool is_asked, const char* feature) {
        if (is_asked) fail(ErrorKind::unsupported, "encoding with {} is not supported", feature);
    };
    refuse_if(parameters.numpocs != 0, "progression order changes (POC)");
    refuse_if(parameters.roi_compno >= 0 && parameters.roi_shift != 0, "a shifted component (RGN)");
    refuse_if(parameters.cp_fixed_alloc != 0, "a fixed allocation of layers");
    refuse_if(parameters.tcp_mct == 2 || parameters.mct_data != nullptr, "a multiple component transform of Part 2");
    refuse_if(parameters.jpip_on != OPJ_FALSE, "a JPIP index");
}

std::uint32_t positive(int number, const char* name) {
    if (number <= 0) fail(ErrorKind::argument, "{} must be above 0, not {}", name, number);
    return number;
}

PelwaveTileParts tile_parts_of(const opj_cparameters_t& parameters) {
    if (parameters.tp_on == 0) return PELWAVE_PARTS_DEFAULT;
    if (parameters.tp_flag == 'R') return PELWAVE_PARTS_BY_RESOLUTION;
    if (parameters.tp_flag == 'L') return PELWAVE_PARTS_BY_LAYER;
    if (parameters.tp_flag == 'C') return PELWAVE_PARTS_BY_COMPONENT;
    fail(ErrorKind::unsupported, "tile-parts are cut by R, L or C only");
}

/// `cp_cinema` and `cp_rsiz` are older ways to give it.
std::uint16_t rsiz_of(const opj_cparameters_t& parameters) {
    if (parameters.rsiz != OPJ_PROFILE_NONE) return parameters.rsiz;
    if (parameters.cp_rsiz != OPJ_STD_RSIZ) return parameters.cp_rsiz;
    if (parameters.cp_cinema == OPJ_OFF) return OPJ_PROFILE_NONE;
    return parameters.cp_cinema == OPJ_CINEMA4K_24 ? OPJ_PROFILE_CINEMA_4K : OPJ_PROFILE_CINEMA_2K;
}

/// Of a profile that fixes nearly everything else.
PelwaveEncodeOptions start_of_profile(const char* name, const PelwaveEncodeOptions& plain) {
    PelwaveEncodeOptions options{};
    options.size = sizeof options;
    options.profile = name;
    options.format = plain.format;
    options.comment = plain.comment;
    options.x0 = plain.x0;
    options.y0 = plain.y0;
    return options;
}

}  // namespace

EncodeSettings::EncodeSettings(Codec& codec, const opj_cparameters_t& parameters, const opj_image_t& image)
    : comment_(parameters.cp_comment != nullptr ? parameters.cp_comment : "") {
    refuse_what_is_missing(parameters);
    options_.size = sizeof options_;
    options_.coder = PELWAVE_CODER_PART1;
    options_.format = codec.has_boxes ? PELWAVE_FORMAT_BOXES : PELWAVE_FORMAT_CODESTREAM;
    options_.flags = PELWAVE_ALLOW_OVERSHOOT | ((parameters.csty & has_sop) != 0 ? PELWAVE_SOP : 0) |
                     ((parameters.csty & has_eph) != 0 ? PELWAVE_EPH : 0) |
                     (parameters.tcp_mct == 0 ? PELWAVE_NO_COLOUR_TRANSFORM : 0);
    options_.block_style = parameters.mode;
    options_.guard_bits = 2;
    if (!comment_.empty()) options_.comment = comment_.c_str();
    set_geometry(parameters, image);
    set_layers(parameters, image);
    set_profile(codec, parameters);
}

void EncodeSettings::set_geometry(const opj_cparameters_t& parameters, const opj_image_t& image) {
    options_.resolutions = positive(parameters.numresolution, "the number of resolutions");
    if (options_.resolutions > OPJ_J2K_MAXRLVLS)
        fail(ErrorKind::argument, "there are at most {} resolutions, not {}", OPJ_J2K_MAXRLVLS, options_.resolutions);
    options_.block = {std::bit_floor(positive(parameters.cblockw_init, "a code-block's width")),
                      std::bit_floor(positive(parameters.cblockh_init, "a code-block's height"))};
    if (parameters.prog_order < OPJ_LRCP || parameters.prog_order > OPJ_CPRL)
        fail(ErrorKind::argument, "the progression order is unknown");
    options_.order = static_cast<PelwaveOrder>(PELWAVE_LRCP + static_cast<int>(parameters.prog_order));
    options_.tile_parts = tile_parts_of(parameters);
    options_.x0 = image.x0;
    options_.y0 = image.y0;
    options_.tile_x0 = parameters.cp_tx0;
    options_.tile_y0 = parameters.cp_ty0;
    tiles_ = {area_of(image), {parameters.cp_tx0, parameters.cp_ty0, image.x1, image.y1}};
    if (parameters.tile_size_on != OPJ_FALSE) {
        options_.tile = {positive(parameters.cp_tdx, "a tile's width"), positive(parameters.cp_tdy, "a tile's height")};
        tiles_.first.x1 = tiles_.first.x0 + options_.tile.width;
        tiles_.first.y1 = tiles_.first.y0 + options_.tile.height;
    }
    if (tiles_.picture.intersect(tiles_.first).empty())
        fail(ErrorKind::argument, "the first tile holds no pixel of the picture");
    // The standard allows it, but callers count on this refusal.
    if (std::min(tiles_.first.width(), tiles_.first.height()) >> (options_.resolutions - 1) == 0)
        fail(ErrorKind::argument, "tiles of {}x{} are too small for {} resolutions", tiles_.first.width(),
             tiles_.first.height(), options_.resolutions);

    // They are given from the highest resolution down, and go on by halves.
    const int stated = (parameters.csty & has_precincts) != 0 ? std::min(parameters.res_spec, OPJ_J2K_MAXRLVLS) : 0;
    for (int index = parameters.numresolution - 1; stated > 0 && index >= 0; --index) {
        const int last = std::min(index, stated - 1);
        const auto side = [&](std::int64_t first) {
            return std::bit_floor(static_cast<std::uint32_t>(std::max<std::int64_t>(first >> (index - last), 2)));
        };
        precincts_.push_back({side(parameters.prcw_init[last]), side(parameters.prch_init[last])});
    }
    options_.precincts = precincts_.data();
    options_.precinct_count = precincts_.size();
}

void EncodeSettings::set_layers(const opj_cparameters_t& parameters, const opj_image_t& image) {
    const int count = std::max(parameters.tcp_numlayers, 1);
    if (count > std::ssize(parameters.tcp_rates))
        fail(ErrorKind::argument, "there are at most 100 layers, not {}", count);
    // A rate divides the size that the picture would have if every component were like the first.
    const opj_image_comp_t& first = image.comps[0];
    const double raw_bpp = static_cast<double>(image.numcomps) * first.prec / (first.dx * first.dy);
    const double most_bpp = 8.0 * parameters.max_cs_size / static_cast<double>(tiles_.picture.extent().pixels());
    for (int index = 0; index < count; ++index) {
        PelwaveLayer& layer = layers_.emplace_back();
        if (parameters.cp_fixed_quality != 0) {
            layer.psnr = std::max(parameters.tcp_distoratio[index], 0.0F);
        } else if (parameters.cp_disto_alloc != 0 && parameters.tcp_rates[index] > 1) {
            layer.bpp = raw_bpp / parameters.tcp_rates[index];
        }
        if (most_bpp > 0) layer.bpp = layer.bpp == 0 ? most_bpp : std::min(layer.bpp, most_bpp);
    }
    options_.layers = layers_.data();
    options_.layer_count = layers_.size();
    step_ = std::max(std::ldexp(1, -static_cast<int>(first.prec)), 1e-6);
    if (parameters.irreversible == 0) {
        options_.flags |= PELWAVE_REVERSIBLE;
    } else {
        options_.step = step_;
    }
}

void EncodeSettings::set_profile(Codec& codec, const opj_cparameters_t& parameters) {
    const std::uint16_t rsiz = rsiz_of(parameters);
    if (rsiz <= OPJ_PROFILE_1) {
        options_.capabilities = rsiz;
    } else if (rsiz <= OPJ_PROFILE_CINEMA_4K) {
        PelwaveEncodeOptions& options =
            with_profile_.emplace(start_of_profile(rsiz == OPJ_PROFILE_CINEMA_2K ? "dci-2k" : "dci-4k", options_));
        // The caps are all that tells the frame rate.
        const bool is_fast = parameters.cp_cinema == OPJ_CINEMA2K_48 ||
                             (parameters.max_comp_size > 0 && parameters.max_comp_size <= OPJ_CINEMA_48_COMP);
        options.fps = is_fast && rsiz == OPJ_PROFILE_CINEMA_2K ? 48 : 24;
        options.bytes = parameters.max_cs_size > 0 ? parameters.max_cs_size
                        : is_fast                  ? OPJ_CINEMA_48_CS
                                                   : OPJ_CINEMA_24_CS;
        options.resolutions = std::clamp(options_.resolutions, 2U, rsiz == OPJ_PROFILE_CINEMA_2K ? 6U : 7U);
    } else if (OPJ_IS_IMF(rsiz)) {
        constexpr std::array names{"imf-2k",          "imf-4k",          "imf-8k",
                                   "imf-2k-lossless", "imf-4k-lossless", "imf-8k-lossless"};
        PelwaveEncodeOptions& options =
            with_profile_.emplace(start_of_profile(names.at((rsiz - OPJ_PROFILE_IMF_2K) >> 8), options_));
        options.capabilities = rsiz;
        options.tile = options_.tile;
        options.flags = options_.flags & PELWAVE_NO_COLOUR_TRANSFORM;
        options.layers = options_.layers;
        options.layer_count = options_.layer_count;
        if (rsiz < OPJ_PROFILE_IMF_2K_R) options.step = step_;
        // The default leaves the choice to the profile.
        constexpr std::uint32_t usual_resolutions = 6;
        if (options_.resolutions != usual_resolutions) options.resolutions = options_.resolutions;
    } else {
        codec.warn(fmt::format("the profile with Rsiz {:#06x} is not supported, so the file claims none", rsiz));
    }
}

}  // namespace pelwave::openjp2
