#include "codec/colour/colour_table.hpp"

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

/// Light at even steps of the colours.
struct SampledLight {
    ColourWay way = as_they_are;
    std::uint32_t nodes = 0;
    std::vector<Colour> light{};
};

SampledLight sampled_curves(int colours, const ToLight& to_light) {
    constexpr std::size_t nodes = 4096;
    SampledLight table{through_curves, nodes, std::vector<Colour>(colours * nodes)};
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

SampledLight sampled_space(int colours, const Curve& curve) {
    return sampled_curves(colours, [&](std::vector<Colour>& all) {
        for (Colour& colour : all) {
            if (colours == 1) colour[1] = colour[2] = colour[0];
            for (float& value : std::span(colour).first(3)) value = static_cast<float>(curve(value));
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

SampledLight sampled_grid(int colours, const ToLight& to_light) {
    // Every fifth or fifteenth 8-bit value is a node.
    const std::uint32_t nodes = colours == 3 ? 52 : 18;
    SampledLight table{through_grid, nodes,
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

SampledLight sampled_profile(const ColourRecipe& recipe) {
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

SampledLight sampled_profile(const ColourRecipe&) {
    fail_without_little_cms();
}

#endif

/// In the output's primaries.
SampledLight sampled_light(const ColourRecipe& recipe) {
    const ColourPrimaries output = recipe.output.colour.primaries;
    SampledLight table;
    Matrix3 to_output = between(recipe.colour ? recipe.colour->primaries : ColourPrimaries::bt709, output);
    if (recipe.lab_white) {
        table = sampled_space(3, lab_light);
        to_output = product(to_output, between({diagonal(*recipe.lab_white), *recipe.lab_white},
                                               gamut_of(ColourPrimaries::bt709).value()));
    } else {
        table = recipe.colour ? sampled_space(colour_count(recipe.space), reference_curve(*recipe.colour))
                              : sampled_profile(recipe);
    }
    for (Colour& light : table.light) {
        std::ranges::transform(product(to_output, Vector3{light[0], light[1], light[2]}), light.begin(),
                               [](double value) { return static_cast<float>(value); });
    }
    return table;
}

/// Tone mapping. Light up to the knee stays, reference white becomes three quarters, and all above fits below 1.
double highlight_gain(double largest) {
    constexpr double knee = 0.5;
    if (largest <= knee) return 1;
    const double excess = (largest - knee) / (1 - knee);
    return (knee + (1 - knee) * excess / (1 + excess)) / largest;
}

void add_functions_of_light(const ColourRecipe& recipe, ColourTable& table) {
    const OutputColour& output = recipe.output;
    const TransferCurve from = recipe.colour ? recipe.colour->transfer : TransferCurve::unspecified;
    const bool maps_tones = is_hdr(from) && !is_hdr(output.colour.transfer) && !output.is_float();
    const auto power_of = [](TransferCurve curve) { return curve == TransferCurve::hlg ? 1 + hlg_luminance_power : 1; };
    const double luminance_power = power_of(from) / power_of(output.colour.transfer) - 1;
    const Vector3 luminance = gamut_of(output.colour.primaries).value().to_xyz[1];
    const Curve curve = signal_curve(output.colour);

    ColourSteps& steps = table.steps;
    steps.first_light_node = table.nodes.size();
    steps.has_gains = maps_tones || luminance_power != 0 ? 1 : 0;
    steps.has_curve = output.is_float() ? 0 : 1;
    std::ranges::transform(luminance, std::begin(steps.luminance),
                           [](double weight) { return static_cast<float>(weight); });
    constexpr int per_octave = 1 << octave_node_bits;
    for (int node = 0; node <= light_octaves * per_octave; ++node) {
        const double light =
            std::ldexp(1 + static_cast<double>(node % per_octave) / per_octave, darkest_octave + node / per_octave);
        table.nodes.push_back({static_cast<float>(curve(node == 0 ? 0 : light)),
                               static_cast<float>(std::pow(light, luminance_power)),
                               static_cast<float>(maps_tones ? highlight_gain(light) : 1), 0});
    }
}

}  // namespace

ColourTable colour_table(const ColourRecipe& recipe) {
    ColourTable table{};
    ColourSteps& steps = table.steps;
    steps.colours = colour_count(recipe.space);
    steps.is_premultiplied = recipe.alpha == Alpha::premultiplied ? 1 : 0;
    steps.has_matrix = recipe.matrix ? 1 : 0;
    if (recipe.matrix) std::ranges::copy(*recipe.matrix, std::begin(steps.matrix));
    std::ranges::copy(code_matrix(recipe.output), std::begin(steps.to_codes));
    steps.way = recipe.is_linear ? from_linear : recipe.space == ColourSpace::cmyk ? from_inks : as_they_are;
    if (!recipe.passes_through_light()) return table;
    if (!recipe.is_linear) {
        SampledLight sampled = sampled_light(recipe);
        steps.way = sampled.way;
        steps.nodes = sampled.nodes;
        table.nodes = std::move(sampled.light);
    }
    add_functions_of_light(recipe, table);
    return table;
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
