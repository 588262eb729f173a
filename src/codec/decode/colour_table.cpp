#include "codec/decode/colour_table.hpp"

#include <cmath>

#ifdef PELWAVE_HAS_LCMS
#include <lcms2.h>
#endif

#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

using Colour = std::array<float, 4>;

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

void profile_to_light(const SrgbRecipe& recipe, std::vector<Colour>& colours) {
    const Profile own(cmsOpenProfileFromMem(recipe.icc_profile.data(), recipe.icc_profile.size()), cmsCloseProfile);
    const cmsUInt32Number from = recipe.space == ColourSpace::cmyk  ? TYPE_CMYK_FLT
                                 : recipe.space == ColourSpace::rgb ? TYPE_RGBA_FLT
                                                                    : TYPE_GRAY_FLT | EXTRA_SH(3);
    const std::unique_ptr<void, decltype(&cmsDeleteTransform)> transform(
        own ? cmsCreateTransform(own.get(), from, linear_srgb().get(), TYPE_RGBA_FLT, INTENT_PERCEPTUAL, 0) : nullptr,
        cmsDeleteTransform);
    if (!transform) fail(ErrorKind::corrupt, "corrupt: the ICC profile cannot be applied; decode without --srgb");
    // Little CMS counts ink in per cent.
    for (Colour& colour : colours) {
        for (float& value : colour) value *= recipe.space == ColourSpace::cmyk ? 100.0F : 1.0F;
    }
    cmsDoTransform(transform.get(), colours.data(), colours.data(), colours.size());
}

#else

void profile_to_light(const SrgbRecipe&, std::vector<Colour>&) {
    fail(ErrorKind::unsupported, "applying an ICC profile needs Little CMS, which was missing when pelwave was built");
}

#endif

}  // namespace

ColourTable colour_table(const SrgbRecipe& recipe) {
    // Every fifth of 8-bit RGB values is a node, which keeps the others within about half a level.
    const int axes = colour_count(recipe.space);
    const std::uint32_t nodes = axes == 1 ? 4096 : axes == 3 ? 52 : 18;
    ColourTable table{nodes, std::vector<Colour>(static_cast<std::size_t>(std::lround(std::pow(nodes, axes))))};
    for (std::size_t index = 0; index < table.light.size(); ++index) {
        std::size_t rest = index;
        for (float& value : table.light[index]) {
            value = static_cast<float>(rest % nodes) / static_cast<float>(nodes - 1);
            rest /= nodes;
        }
    }
    recipe.is_xyz ? cinema_to_light(table.light) : profile_to_light(recipe, table.light);
    return table;
}

}  // namespace pelwave::detail
