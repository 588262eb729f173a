#include "codec/decode/colour_table.hpp"

#include <algorithm>
#include <cmath>

#ifdef PELWAVE_HAS_LCMS
#include <lcms2.h>
#endif

#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

using Colour = std::array<float, 4>;

using ToLight = std::function<void(std::vector<Colour>&)>;

ColourTable sampled_curves(int colours, const ToLight& to_light) {
    constexpr std::size_t nodes = 4096;
    ColourTable table{true, nodes, std::vector<Colour>(colours * nodes)};
    for (std::size_t index = 0; index < table.light.size(); ++index) {
        table.light[index].at(index / nodes) = static_cast<float>(index % nodes) / (nodes - 1);
    }
    to_light(table.light);
    // The light of black must count only once.
    for (Colour& light : std::span(table.light).subspan(nodes)) {
        std::ranges::transform(light, table.light[0], light.begin(), std::minus());
    }
    return table;
}

/// SMPTE 428-1, with the screen's 48 cd/m² as white.
void cinema_to_light(std::vector<Colour>& colours) {
    for (Colour& colour : colours) {
        for (float& value : colour) value = std::pow(value, 2.6F) * 52.37F / 48;
        const auto [x, y, z, unused] = colour;
        colour = {3.2406F * x - 1.5372F * y - 0.4986F * z, -0.9689F * x + 1.8758F * y + 0.0415F * z,
                  0.0557F * x - 0.2040F * y + 1.0570F * z, 0};
    }
}

#ifdef PELWAVE_HAS_LCMS

using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;

Profile linear_srgb() {
    const cmsCIExyY white{0.3127, 0.3290, 1};
    const cmsCIExyYTRIPLE primaries{{0.64, 0.33, 1}, {0.30, 0.60, 1}, {0.15, 0.06, 1}};
    const std::unique_ptr<cmsToneCurve, decltype(&cmsFreeToneCurve)> line(cmsBuildGamma(nullptr, 1), cmsFreeToneCurve);
    const std::array curves{line.get(), line.get(), line.get()};
    return {cmsCreateRGBProfile(&white, &primaries, curves.data()), cmsCloseProfile};
}

ColourTable sampled_grid(int colours, const ToLight& to_light) {
    // Every fifth or fifteenth 8-bit value is a node.
    const std::uint32_t nodes = colours == 3 ? 52 : 18;
    ColourTable table{false, nodes,
                      std::vector<Colour>(static_cast<std::size_t>(std::lround(std::pow(nodes, colours))))};
    for (std::size_t index = 0; index < table.light.size(); ++index) {
        std::size_t rest = index;
        for (float& value : table.light[index]) {
            value = static_cast<float>(rest % nodes) / static_cast<float>(nodes - 1);
            rest /= nodes;
        }
    }
    to_light(table.light);
    return table;
}

ColourTable sampled_profile(const SrgbRecipe& recipe) {
    const Profile own(cmsOpenProfileFromMem(recipe.icc_profile.data(), recipe.icc_profile.size()), cmsCloseProfile);
    const cmsUInt32Number from = recipe.space == ColourSpace::cmyk  ? TYPE_CMYK_FLT
                                 : recipe.space == ColourSpace::rgb ? TYPE_RGBA_FLT
                                                                    : TYPE_GRAY_FLT | EXTRA_SH(3);
    const std::unique_ptr<void, decltype(&cmsDeleteTransform)> transform(
        own ? cmsCreateTransform(own.get(), from, linear_srgb().get(), TYPE_RGBA_FLT, INTENT_PERCEPTUAL, 0) : nullptr,
        cmsDeleteTransform);
    if (!transform) fail(ErrorKind::corrupt, "corrupt: the ICC profile cannot be applied; decode without colours=srgb");
    const auto to_light = [&](std::vector<Colour>& colours) {
        // Little CMS counts ink in per cent.
        for (Colour& colour : colours) {
            for (float& value : colour) value *= recipe.space == ColourSpace::cmyk ? 100.0F : 1.0F;
        }
        cmsDoTransform(transform.get(), colours.data(), colours.data(), colours.size());
    };
    const int colours = colour_count(recipe.space);
    const bool has_grid =
        colours > 1 && (cmsIsTag(own.get(), cmsSigAToB0Tag) != 0 || cmsIsTag(own.get(), cmsSigDToB0Tag) != 0);
    return has_grid ? sampled_grid(colours, to_light) : sampled_curves(colours, to_light);
}

#else

ColourTable sampled_profile(const SrgbRecipe&) {
    fail(ErrorKind::unsupported, "applying an ICC profile needs Little CMS, which was missing when pelwave was built");
}

#endif

}  // namespace

ColourTable colour_table(const SrgbRecipe& recipe) {
    return recipe.is_xyz ? sampled_curves(3, cinema_to_light) : sampled_profile(recipe);
}

}  // namespace pelwave::detail
