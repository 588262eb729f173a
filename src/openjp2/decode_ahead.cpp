#include "openjp2/decode_ahead.hpp"

#include <cmath>

namespace pelwave::openjp2 {

void DecodeAhead::fill(const Rect& area, const Planes& targets, const Walk& walk, const Decode& decode) {
    if (kept_.empty() || last_.intersect(area) != area) {
        const Rect wider = area_to_decode(area, walk);
        if (wider == area || !try_to_keep(wider, decode)) {
            kept_.clear();
            last_ = area;
            return decode(area, targets);
        }
    }
    for (std::size_t index = 0; index < targets.size(); ++index) copy_samples(kept_[index], targets[index]);
}

Rect DecodeAhead::area_to_decode(const Rect& area, const Walk& walk) {
    const bool goes_right = area.x0 == last_.x1 && area.y0 >= last_.y0 && area.y0 < last_.y1;
    const bool goes_down = area.y0 == last_.y1 && area.x0 < last_.x1;
    const bool goes_on = !last_.empty() && (goes_right || goes_down);

    // As much as keeps a GPU busy. Until a walk has proved long, each decode is at most twice the last.
    constexpr double most_samples = 48e6;
    const double step_samples =
        std::ldexp(static_cast<double>(walk.step.pixels() * channels_.size()), -2 * static_cast<int>(reduce_));
    const auto most_steps = static_cast<std::int64_t>(std::clamp(most_samples / step_samples, 1.0, 1e6));
    steps_ = has_failed_ ? 1 : walk.visits_all ? most_steps : goes_on ? std::min(2 * steps_, most_steps) : 1;

    const auto width = static_cast<std::int64_t>(walk.step.width);
    const std::int64_t columns = 1 + detail::divide_up(walk.bounds.x1 - area.x1, width);
    const std::int64_t rows = area.x0 == walk.bounds.x0 ? std::max<std::int64_t>(steps_ / columns, 1) : 1;
    const Rect wider{area.x0, area.y0, area.x1 + (std::min(steps_, columns) - 1) * width,
                     area.y1 + (rows - 1) * static_cast<std::int64_t>(walk.step.height)};
    return wider.intersect(walk.bounds).join(area);
}

bool DecodeAhead::try_to_keep(const Rect& area, const Decode& decode) {
    try {
        kept_ = planes_in(area, channels_, reduce_);
        if (bytes_of(kept_) > memory_bytes_) {
            memory_ = plane_memory(bytes_of(kept_), false);
            memory_bytes_ = bytes_of(kept_);
        }
        place_in(kept_, memory_.get());
        decode(area, kept_);
        last_ = area;
    } catch (const std::exception&) {
        has_failed_ = true;
    }
    return !has_failed_;
}

}  // namespace pelwave::openjp2
