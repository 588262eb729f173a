#pragma once

#include <optional>

#include "openjp2/codec.hpp"
#include "openjp2/planes.hpp"

namespace pelwave::openjp2 {

/// OpenJPEG's encoding parameters as the C API's options, with all that those point to.
class EncodeSettings {
public:
    /// Throws for what pelwave cannot do. Warnings go to the codec.
    EncodeSettings(Codec& codec, const opj_cparameters_t& parameters, const opj_image_t& image);
    EncodeSettings(const EncodeSettings&) = delete;
    EncodeSettings& operator=(const EncodeSettings&) = delete;

    /// Without any profile of cinema or IMF.
    [[nodiscard]] const PelwaveEncodeOptions& plain() const { return options_; }
    /// What such a profile makes of them, if one was asked for.
    [[nodiscard]] const std::optional<PelwaveEncodeOptions>& with_profile() const { return with_profile_; }
    [[nodiscard]] const TileGrid& tiles() const { return tiles_; }

private:
    void set_geometry(const opj_cparameters_t& parameters, const opj_image_t& image);
    void set_layers(const opj_cparameters_t& parameters, const opj_image_t& image);
    void set_profile(Codec& codec, const opj_cparameters_t& parameters);

    PelwaveEncodeOptions options_{};
    std::optional<PelwaveEncodeOptions> with_profile_;
    TileGrid tiles_;
    std::vector<PelwaveLayer> layers_;
    std::vector<PelwaveSize> precincts_;
    std::string comment_;
    /// The 9/7 wavelet is quantised to one level of the samples.
    double step_ = 0;
};

}  // namespace pelwave::openjp2
