#include "codec/decode/colour_table.hpp"

#include <algorithm>
#include <cmath>

#ifdef PELWAVE_HAS_LCMS
#include <lcms2.h>
#endif

#include "support/fail.hpp"
#include "support/recent.hpp"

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

ColourTable sampled_space(int colours, const Curve& curve, const Gamut& gamut) {
    const Matrix3 to_srgb = to_linear_srgb(gamut);
    return sampled_curves(colours, [&](std::vector<Colour>& all) {
        for (Colour& colour : all) {
            const Vector3 own{curve(colour[0]), curve(colour[1]), curve(colour[2])};
            const Vector3 light = colours == 1 ? Vector3{own[0], own[0], own[0]} : product(to_srgb, own);
            std::ranges::transform(light, colour.begin(), [](double value) { return static_cast<float>(value); });
        }
    });
}

/// CIE 15: from a cube root to the share of white's X, Y or Z.
double lab_light(double signal) {
    const double root = least_lab_root + signal * lab_root_span;
    return root > 6 / 29.0 ? root * root * root : (root - 4 / 29.0) * 108 / 841;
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

using Transform = std::unique_ptr<void, decltype(&cmsDeleteTransform)>;

Profile opened(const std::vector<std::uint8_t>& profile) {
    return {cmsOpenProfileFromMem(profile.data(), profile.size()), cmsCloseProfile};
}

Transform transform_to_light(const Profile& own, ColourSpace space) {
    const cmsUInt32Number from = space == ColourSpace::cmyk  ? TYPE_CMYK_FLT
                                 : space == ColourSpace::rgb ? TYPE_RGBA_FLT
                                                             : TYPE_GRAY_FLT | EXTRA_SH(3);
    return {
        own ? cmsCreateTransform(own.get(), from, linear_srgb().get(), TYPE_RGBA_FLT, INTENT_PERCEPTUAL, 0) : nullptr,
        cmsDeleteTransform};
}

bool makes_a_transform(const std::vector<std::uint8_t>& profile, ColourSpace space) {
    return transform_to_light(opened(profile), space) != nullptr;
}

ColourTable sampled_profile(const SrgbRecipe& recipe) {
    const Profile own = opened(recipe.icc_profile);
    const Transform transform = transform_to_light(own, recipe.space);
    // It has made one of this profile before.
    if (!transform) throw std::bad_alloc();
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

[[noreturn]] void fail_without_little_cms() {
    fail(ErrorKind::unsupported, "applying an ICC profile needs Little CMS, which was missing when pelwave was built");
}

bool makes_a_transform(const std::vector<std::uint8_t>&, ColourSpace) {
    fail_without_little_cms();
}

ColourTable sampled_profile(const SrgbRecipe&) {
    fail_without_little_cms();
}

#endif

}  // namespace

ColourTable colour_table(const SrgbRecipe& recipe) {
    if (recipe.lab_white) return sampled_space(3, lab_light, {diagonal(*recipe.lab_white), *recipe.lab_white});
    if (!recipe.colour) return sampled_profile(recipe);
    return sampled_space(colour_count(recipe.space), display_curve(*recipe.colour),
                         gamut_of(recipe.colour->primaries).value_or(Gamut()));
}

bool can_apply(const std::vector<std::uint8_t>& icc_profile, ColourSpace space) {
    struct Verdict {
        std::vector<std::uint8_t> profile;
        bool can_apply;
    };
    // The frames of a film share a profile, and trying it takes longer than decoding a small one.
    // It is never freed, since threads may still decode while the process exits.
    static auto& verdicts = *new Recent<const Verdict>(4);
    return verdicts
        .find_or_make([&](const Verdict& verdict) { return verdict.profile == icc_profile; },
                      [&] {
                          return std::make_shared<Verdict>(Verdict{icc_profile, makes_a_transform(icc_profile, space)});
                      })
        ->can_apply;
}

}  // namespace pelwave::detail
