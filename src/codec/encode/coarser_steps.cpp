#include "codec/encode/coarser_steps.hpp"

#include <algorithm>
#include <cmath>

#include "codec/encode/block_sample.hpp"
#include "codec/encode/quantiser_steps.hpp"

namespace pelwave::detail {

namespace {

float stagger(std::uint32_t index) {
    return spread(index, fraction_of_golden_ratio);
}

}  // namespace

CoarserSteps::CoarserSteps(const Parameters& indices, const RateTarget& target, const StepChoice& choice)
    : signalled_(indices), choice_(choice), keeps_header_(target.keeps_header) {
    const double step = choice.step;
    std::uint32_t bands_before = 0;
    for (std::size_t c = 0; c < indices.defaults.components.size(); ++c) {
        const ComponentParameters& fine = indices.defaults.components[c];
        ComponentParameters& coarse = signalled_.defaults.components[c];
        std::vector<BandStep>& bands = bands_.emplace_back();
        for (int band = 0; band < band_count(fine.coding.levels); ++band) {
            const double per_step = 1 / (band_gain(fine.coding.levels, band) * target.weights[c][band]);
            // Bands whose steps are staggered reach their next plane at different times, which keeps the loss even.
            const double stated = keeps_header_ ? target.finest_step.value() * (1 + stagger(bands_before++)) : step;
            const double index_step = fraction_of(fine.quantisation.steps[band]);
            const double least = std::max(index_step, std::ldexp(1, -target.most_planes));
            const double own =
                fraction_of(coarse.quantisation.steps[band] = signalled_step(std::max(stated * per_step, least)));
            bands.push_back(
                {static_cast<float>(index_step / own), static_cast<float>(step * per_step / own), coarse.planes(band)});
        }
    }
    signalled_.ht_capabilities = capabilities_of(signalled_.defaults);
}

CoarserStep CoarserSteps::of(std::size_t component, int band, std::uint32_t block) const {
    // Fitted to photographs.
    constexpr float lambda_at_wanted_step = 0.22F;
    constexpr float trim_factor = 1.5F;
    const auto [fine, wanted, planes] = bands_[component][band];
    if (choice_.is_sample_only && !is_in_sample(block)) return {0, 0, planes};
    // A band's blocks change their plane one by one, near half-way, so that the bytes follow the step smoothly.
    const int dropped = keeps_header_ ? std::max(std::ilogb(wanted * (1.3F + 0.25F * stagger(block))), 0) : 0;
    if (dropped >= planes || wanted > std::ldexp(2.0F, planes)) return {0, 0, 1};
    const float share = 1.0F / static_cast<float>(1U << dropped);
    float lambda = lambda_at_wanted_step;
    if (lot_of(block) < std::abs(choice_.trim)) lambda *= choice_.trim > 0 ? 1 / trim_factor : trim_factor;
    return {fine * share, lambda * wanted * share * wanted * share, planes - dropped};
}

}  // namespace pelwave::detail
