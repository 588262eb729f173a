#include "codec/encode/search.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace pelwave::detail {

double Search::run(const std::function<double(double)>& excess_at) const {
    constexpr int most_narrowings = 10;
    struct Try {
        double setting;
        double excess;
    };
    const double aim = -tolerance / 2;
    std::optional<Try> under;
    std::optional<Try> over;
    double setting = std::clamp(first, least, most);
    for (int round = 0, narrowings = 0;; ++round) {
        const double excess = excess_at(setting);
        if (excess > 0 ? setting <= least : excess >= -tolerance || setting >= most) return excess;
        (excess > 0 ? over : under) = Try{setting, excess};

        if (!under || !over) {
            // Ever longer strides get past a wrong slope and a flat stretch.
            const double stride = std::clamp((aim - excess) / slope, -2.0, 2.0);
            setting = std::clamp(setting + std::ldexp(stride, std::max(round - 1, 0)), least, most);
        } else if (++narrowings > most_narrowings) {
            return excess > 0 ? excess_at(under->setting) : excess;
        } else {
            const double share = (aim - under->excess) / (over->excess - under->excess);
            const bool halves = !std::isfinite(share) || (narrowings > 2 && narrowings % 2 == 1);
            setting = std::lerp(under->setting, over->setting, halves ? 0.5 : std::clamp(share, 0.03, 0.97));
        }
    }
}

}  // namespace pelwave::detail
