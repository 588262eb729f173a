#pragma once

#include <pelwave/encode_options.hpp>

#include "codestream/parameters.hpp"

namespace pelwave::detail {

/// The bounds of a profile's pictures.
struct PictureRules {
    std::optional<Extent> largest = std::nullopt;
    int least_components = 1;
    int most_components = max_components;
    int least_bits = 1;
    int most_bits = 32;
    bool takes_signed = true;
    bool takes_floats = true;
    /// The most that chroma may be subsampled.
    Extent spacing{255, 255};
};

struct Profile {
    enum class Loss { either, lossless, lossy };
    /// A standard fixes precincts, layers and tile-parts as the preset has them, and in Part 1 the blocks too.
    enum class Standard { none, dci, imf, imf_ht };

    /// Its `profile` is the name. The indices, markers and styles that it turns on must stay on.
    EncodeOptions preset;
    bool fixes_coder = true;
    bool fixes_order = true;
    bool is_bare = false;
    Loss loss = Loss::either;
    Standard standard = Standard::none;
    std::uint16_t rsiz = 0;
    PictureRules picture{};
    int least_levels = 0;
    int most_levels = 32;
    /// The default, where the tile has room for them.
    int usual_levels = 5;
    /// By default, further levels bring both sides of the picture down to this. In DICOM they must.
    std::int64_t lowest_side = 0;
    bool needs_lowest_side = false;
    /// Of square tiles from 1024 up, where a standard allows any.
    std::size_t largest_tile = 0;
    int guard_bits = 1;
    /// Whether the top resolution follows all the others, so that a 2K projector can stop before it.
    bool has_top_last = false;
    int most_fps = 0;
};

/// Without a name, a profile that asks for nothing.
const Profile& profile_of(const EncodeOptions& options);

int layer_count(const EncodeOptions& options);
/// Its own, or those of its list of bits a pixel.
std::vector<LayerTarget> layer_targets_of(const EncodeOptions& options);

/// These throw an error that names what is off.
void check_profile_options(const EncodeOptions& options);
void check_profile_picture(const EncodeOptions& options, const ImageSize& size);

/// The options' own, checked against the profile, or else the default.
int levels_for(const EncodeOptions& options, const ImageSize& size);

constexpr std::uint64_t no_cap = std::uint64_t{1} << 60;

struct ProfileRate {
    std::uint16_t rsiz = 0;
    std::uint64_t frame_bytes = no_cap;
    std::uint64_t component_bytes = no_cap;
};

/// `bytes` is what the options ask for, or `no_cap`.
ProfileRate profile_rate(const EncodeOptions& options, const ImageSize& size, std::uint64_t bytes);

}  // namespace pelwave::detail
