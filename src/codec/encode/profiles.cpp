#include "codec/encode/profiles.hpp"

#include <array>

#include <fmt/format.h>

#include "codestream/delivery_rules.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

using Loss = Profile::Loss;
using Standard = Profile::Standard;

/// What the profiles of cinema and IMF share (T.800, tables A.45 to A.52).
EncodeOptions film_preset(const char* name) {
    return {.coder = BlockCoder::mq,
            .block = {32, 32},
            .precincts = {{128, 128}, {256, 256}},
            .order = Progression::cprl,
            .tile_parts = TileParts::component,
            .tlm = true,
            .profile = name};
}

Profile dci(const char* name, std::uint16_t rsiz, Extent largest, int levels, int guard_bits, int most_fps) {
    return {.preset = film_preset(name),
            .loss = Loss::lossy,
            .standard = Standard::dci,
            .rsiz = rsiz,
            .picture = {largest, 3, 3, 12, 12, false, false, {1, 1}},
            .least_levels = 1,
            .most_levels = levels,
            .guard_bits = guard_bits,
            .has_top_last = largest.width > 2048,
            .most_fps = most_fps};
}

Profile imf(const char* name, std::uint16_t rsiz, Extent largest, int levels, Loss loss) {
    return {.preset = film_preset(name),
            .loss = loss,
            .standard = Standard::imf,
            .rsiz = rsiz,
            .picture = {largest, 1, 3, 8, 16, false, false, {2, 1}},
            .least_levels = 1,
            .most_levels = levels,
            .largest_tile = loss == Loss::lossless ? largest.width / 2 : 0};
}

/// SMPTE ST 2067-21 (App 2E), annex I.
Profile imf_ht(const char* name, Loss loss) {
    return {.preset = {.precincts = {{128, 128}, {256, 256}},
                       .tile_parts = TileParts::resolution,
                       .tlm = true,
                       .profile = name},
            .loss = loss,
            .standard = Standard::imf_ht,
            .picture = {Extent{8192, 6224}, 1, 4, 8, 16, false, false, {2, 1}},
            .least_levels = 1,
            .most_levels = 7};
}

const std::vector<Profile>& all_profiles() {
    const PictureRules dicom{
        .largest = Extent{65535, 65535}, .most_components = 3, .takes_floats = false, .spacing = {1, 1}};
    static const std::vector<Profile> rows{
        dci("dci-2k", 3, {2048, 1080}, 5, 1, 60),
        dci("dci-4k", 4, {4096, 2160}, 6, 2, 30),
        imf("imf-2k", 0x400, {2048, 1556}, 5, Loss::lossy),
        imf("imf-4k", 0x500, {4096, 3112}, 6, Loss::lossy),
        imf("imf-8k", 0x600, {8192, 6224}, 7, Loss::lossy),
        imf("imf-2k-lossless", 0x700, {2048, 1556}, 5, Loss::lossless),
        imf("imf-4k-lossless", 0x800, {4096, 3112}, 6, Loss::lossless),
        imf("imf-8k-lossless", 0x900, {8192, 6224}, 7, Loss::lossless),
        imf_ht("imf-ht", Loss::lossy),
        imf_ht("imf-ht-lossless", Loss::lossless),
        {.preset = {.profile = "dicom-lossless"},
         .fixes_coder = false,
         .fixes_order = false,
         .is_bare = true,
         .loss = Loss::lossless,
         .picture = dicom},
        {.preset = {.tile_parts = TileParts::resolution, .tlm = true, .profile = "dicom-rpcl"},
         .is_bare = true,
         .loss = Loss::lossless,
         .picture = dicom,
         .lowest_side = 64,
         .needs_lowest_side = true},
        {.preset = {.coder = BlockCoder::mq,
                    .layers = 6,
                    .style = {.segmentation_symbols = true},
                    .precincts = {{256, 256}},
                    .container = Container::jp2,
                    .plt = true,
                    .sop = true,
                    .eph = true,
                    .profile = "archive"},
         .loss = Loss::lossless},
        {.preset = {.tile = Extent{1024, 1024},
                    .precincts = {{256, 256}},
                    .container = Container::jph,
                    .tlm = true,
                    .plt = true,
                    .profile = "iiif"},
         .fixes_coder = false,
         .usual_levels = 3,
         .lowest_side = 128},
    };
    return rows;
}

const Profile& profile_named(const std::string& name) {
    for (const Profile& profile : all_profiles()) {
        if (profile.preset.profile == name) return profile;
    }
    fail(ErrorKind::argument, "there is no profile '{}'; the choices are {}", name, fmt::join(profile_names(), ", "));
}

/// IMF's main level bounds the samples a second, and its sublevel the bits. A level of 0 sets no bound.
ProfileRate imf_rate(const EncodeOptions& options, const ImageSize& size, std::uint64_t bytes) {
    const std::uint16_t rsiz = profile_of(options).rsiz;
    const double fps = options.fps.value_or(24);
    double samples = 0;
    for (const ComponentInfo& component : size.component_infos())
        samples += static_cast<double>(component.extent.pixels());
    const bool has_no_bound =
        bytes == no_cap && (is_lossless(options) || options.quality || options.step || options.psnr);

    for (int main = 1; main <= std::ssize(imf_megasamples); ++main) {
        if (samples * fps > 1e6 * imf_megasamples.at(main - 1)) continue;
        if (has_no_bound) return {static_cast<std::uint16_t>(rsiz + main)};
        const int highest = highest_imf_sublevel(main);
        for (int sub = bytes == no_cap ? highest : 1; sub <= highest; ++sub) {
            if (bytes != no_cap && bytes > imf_frame_bytes(sub, fps)) continue;
            return {static_cast<std::uint16_t>(rsiz + 16 * sub + main), imf_frame_bytes(sub, fps)};
        }
    }
    fail(ErrorKind::limit, "no level of the profile {} takes so many samples or bytes at {} frames a second",
         options.profile, fps);
}

}  // namespace

std::vector<std::string> profile_names() {
    std::vector<std::string> names;
    for (const Profile& profile : all_profiles()) names.push_back(profile.preset.profile);
    return names;
}

EncodeOptions profile_options(const std::string& name) {
    return profile_named(name).preset;
}

const Profile& detail::profile_of(const EncodeOptions& options) {
    static const Profile none{.preset = {}, .fixes_coder = false, .fixes_order = false};
    return options.profile.empty() ? none : profile_named(options.profile);
}

int detail::layer_count(const EncodeOptions& options) {
    if (!options.layer_targets.empty()) return static_cast<int>(options.layer_targets.size());
    return options.bpp.size() > 1 ? static_cast<int>(options.bpp.size()) : options.layers;
}

std::vector<LayerTarget> detail::layer_targets_of(const EncodeOptions& options) {
    std::vector<LayerTarget> layers = options.layer_targets;
    for (const double bpp : options.bpp) layers.push_back({bpp});
    return layers;
}

bool is_lossless(const EncodeOptions& options) {
    if (!options.layer_targets.empty() && options.layer_targets.back() != LayerTarget()) return false;
    if (!options.bpp.empty()) return options.bpp.back() == lossless_bpp;
    return !options.quality && !options.step && !options.bytes && !options.psnr &&
           profile_of(options).loss != Loss::lossy;
}

ProfileRate detail::profile_rate(const EncodeOptions& options, const ImageSize& size, std::uint64_t bytes) {
    const Profile& profile = profile_of(options);
    if (profile.standard == Standard::imf) return imf_rate(options, size, bytes);
    if (profile.standard != Standard::dci) return {};
    // Checkers warn of the last few per cent, so those are used only on request.
    return {profile.rsiz, cinema_bytes(bytes == no_cap ? usual_cinema_megabits : most_cinema_megabits, options.fps),
            cinema_bytes(most_component_megabits, options.fps)};
}

}  // namespace pelwave
