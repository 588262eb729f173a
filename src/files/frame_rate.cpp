#include <charconv>
#include <cmath>
#include <numeric>

#include <pelwave/sequence.hpp>

namespace pelwave {

namespace {

template <typename Number>
bool parse_all(std::string_view text, Number& number) {
    const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
    return problem == std::errc() && end == text.data() + text.size();
}

Ratio ratio_of(double rate) {
    // NTSC's rates are 1000/1001 of a whole number, and are written rounded.
    const auto whole = static_cast<std::uint32_t>(std::ceil(rate));
    if (whole >= 12 && whole % 6 == 0 && std::abs(rate - whole / 1.001) < 0.005) return {whole * 1000, 1001};
    const auto thousandths = static_cast<std::uint32_t>(std::lround(rate * 1000));
    const std::uint32_t common = std::gcd(thousandths, 1000U);
    return {thousandths / common, 1000 / common};
}

}  // namespace

std::optional<Ratio> parse_frame_rate(std::string_view text) {
    if (const std::size_t bar = text.find_first_of("/:"); bar != text.npos) {
        Ratio ratio;
        if (parse_all(text.substr(0, bar), ratio.numerator) && parse_all(text.substr(bar + 1), ratio.denominator) &&
            ratio.is_known()) {
            return ratio;
        }
    } else if (double rate = 0; parse_all(text, rate) && rate >= 0.001 && rate <= 1e6) {
        return ratio_of(rate);
    }
    return std::nullopt;
}

}  // namespace pelwave
