#include "codec/encode/search.hpp"

#include <cmath>

namespace pelwave::detail {

bool Search::goes_on(double excess) {
    constexpr int most_narrowings = 10;
    if (narrowings_ > most_narrowings) return false;
    if (accepts(excess) || (excess > 0 ? setting_ <= least_ : setting_ >= most_)) return false;
    (excess > 0 ? over_ : under_) = Try{setting_, excess};

    if (!under_ || !over_) {
        // Ever longer strides get past a wrong slope and a flat stretch.
        const double stride = std::clamp((aim() - excess) / slope_, -2.0, 2.0);
        setting_ = std::clamp(setting_ + std::ldexp(stride, std::max(strides_++ - 1, 0)), least_, most_);
        return true;
    }
    if (++narrowings_ > most_narrowings) {
        setting_ = under_->setting;
        return excess > 0;
    }
    const double share = (aim() - under_->excess) / (over_->excess - under_->excess);
    const bool halves = !std::isfinite(share) || (narrowings_ > 2 && narrowings_ % 2 == 1);
    setting_ = std::lerp(under_->setting, over_->setting, halves ? 0.5 : std::clamp(share, 0.03, 0.97));
    return true;
}

}  // namespace pelwave::detail
