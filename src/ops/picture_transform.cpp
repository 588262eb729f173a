#include "ops/picture_transform.hpp"

#include <algorithm>
#include <list>

#include "support/band_order.hpp"

namespace pelwave::detail {

struct PictureTransform::Key {
    Direction direction;
    Shape shape;
    Placement placement;
    WaveletOptions options;
    Format band_format;

    [[nodiscard]] Rect area() const { return area_of(shape.extent, options.origin); }
    bool operator==(const Key&) const = default;
};

struct PictureTransform::Plan {
    Plan(DeviceState& device, const Key& wanted)
        : key(wanted),
          levels(key.direction, key.band_format.type()),
          places(add_picture()),
          batch(levels.batch(device)) {}

    std::vector<Placement> add_picture() {
        const ComponentTransform component{key.options.levels, range_of(key.shape.format, key.options.level_shift)};
        return levels.add({.area = key.area(),
                           .picture = key.placement,
                           .sample = key.shape.format.type(),
                           .reversible = key.options.wavelet == Wavelet::reversible_5_3,
                           .colour = key.options.colour_transform,
                           .components = std::vector(key.shape.components(), component)})[0];
    }

    Key key;
    TransformPlan levels;
    std::vector<Placement> places;
    /// With one picture a run changes nothing in it, so threads may share it.
    mutable LevelBatch batch;
};

namespace {

/// Making a plan waits for the queue while its tables go up, so the last few are kept.
class RecentPlans {
public:
    explicit RecentPlans(DeviceState& device) : device_(device) {}

    std::shared_ptr<const PictureTransform::Plan> get(const PictureTransform::Key& key) {
        const std::lock_guard lock(mutex_);
        const auto found = std::ranges::find_if(plans_, [&](const auto& plan) { return plan->key == key; });
        if (found != plans_.end()) {
            plans_.splice(plans_.begin(), plans_, found);
        } else {
            plans_.push_front(std::make_shared<PictureTransform::Plan>(device_, key));
        }
        auto plan = plans_.front();
        // Their tables would be missed from a small budget.
        constexpr std::uint64_t budget_for_each = std::uint64_t{64} << 20;
        plans_.resize(std::min<std::uint64_t>({plans_.size(), 8, device_.memory_use().budget / budget_for_each}));
        return plan;
    }

private:
    DeviceState& device_;
    std::mutex mutex_;
    std::list<std::shared_ptr<const PictureTransform::Plan>> plans_;
};

}  // namespace

PictureTransform::PictureTransform(const Device& device, Direction direction, Patch picture,
                                   const WaveletOptions& options, const Format& band_format)
    : device_(device), picture_(std::move(picture)) {
    const Rect area = area_of(picture_.shape.extent, options.origin);
    plan_ = device.state().kept<RecentPlans>().get(
        {direction, picture_.shape, Placement::of(picture_, area.x0, area.y0), options, band_format});
}

Format PictureTransform::band_format(const Format& picture, const WaveletOptions& options) {
    if (options.wavelet == Wavelet::irreversible_9_7) return Format(SampleType::f32);
    const bool gains_sign = options.colour_transform || (!picture.is_signed() && !options.level_shift);
    // The 5/3 grows a magnitude by less than 8.3 at any depth; rounding needs room of its own in shallow samples.
    const int bits = picture.bits() + (gains_sign ? 1 : 0);
    const int grown = std::min(options.levels > 0 ? std::max(bits, 4) + 4 : bits, 64);
    if (grown <= 16) return Format(SampleType::i16, 1, grown);
    // Lifting adds up to four values before it shifts.
    return Format(grown <= 30 ? SampleType::i32 : SampleType::i64, 1, grown);
}

Rect PictureTransform::area_of(const Extent& extent, const Point& origin) {
    const auto x = static_cast<std::int64_t>(origin.x);
    const auto y = static_cast<std::int64_t>(origin.y);
    return {x, y, x + static_cast<std::int64_t>(extent.width), y + static_cast<std::int64_t>(extent.height)};
}

Buffer PictureTransform::allocate_bands() const {
    return device_.state().allocate(plan_->levels.band_bytes());
}

Patch PictureTransform::band(const Buffer& bands, int index) const {
    const Key& key = plan_->key;
    const Placement& place = plan_->places[index];
    const Rect area = key.area().band(band_level(key.options.levels, index), band_orientation(index));
    const auto bytes = [&](std::int64_t samples) { return Bytes(samples * size_of(key.band_format.type())); };
    return {bands,
            {area.extent(), key.band_format, key.shape.components()},
            bytes(area.empty() ? 0 : place.at(area.x0, area.y0)),
            {bytes(place.row_step), bytes(place.component_step), bytes(place.component_step)}};
}

void PictureTransform::run(const Buffer& bands) const {
    DeviceState& device = device_.state();
    plan_->batch.enqueue(device.queue(), {{{picture_.memory}}, device.allocate(plan_->levels.low_bytes()), bands});
}

}  // namespace pelwave::detail
