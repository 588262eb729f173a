#include "image/expression/chain.hpp"

#include <algorithm>

#include "image/shape.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr Region nothing{{0, 0}, {0, 0}, {0, 0}};

bool is_nothing(const Region& region) {
    return extent_of(region).pixels() == 0;
}

Region wanted_by(const Operand& input, const Region& region) {
    return input.region_for ? input.region_for(region) : region;
}

/// In the input's own coordinates. Where a border wraps round an edge, that takes the whole axis.
Region read_by(const Operand& input, const Region& region) {
    const Extent extent = input.shape().extent;
    Region held = held_region(wanted_by(input, region), extent, input.border);
    for (int axis = 0; axis < 3; ++axis) {
        const Interval whole = Region::of(extent)[axis];
        if (held[axis].end > whole.end) held[axis] = whole;
    }
    return held;
}

Region moved(Region region, const Point& by) {
    for (int axis = 0; axis < 3; ++axis) {
        const auto distance = static_cast<std::int64_t>(std::array{by.x, by.y, by.z}.at(axis));
        region[axis] = {region[axis].begin + distance, region[axis].end + distance};
    }
    return region;
}

Region hull(Region first, const Region& second) {
    if (is_nothing(first)) return second;
    for (int axis = 0; axis < 3 && !is_nothing(second); ++axis)
        first[axis] = {std::min(first[axis].begin, second[axis].begin), std::max(first[axis].end, second[axis].end)};
    return first;
}

}  // namespace

Chain::Chain(const Device& device, const Job& last) : device_(device), steps_(fused(device, steps_towards(last))) {
    for (const Step& step : steps_) {
        for (const Operand& operand : step.job.operands) {
            const Expression* input = expression_in(operand);
            if (input == nullptr) continue;
            if (value_of(input->node()) == values_.size()) values_.push_back({&input->node()});
            Value& value = values_[value_of(input->node())];
            value.wraps =
                ++value.readers == 1 && value.node->picture && operand.border == Border::wrap && !is_cropped(*input);
        }
    }
    const auto is_picture = [](const Value& value) { return value.node->picture.has_value(); };
    picture_count_ = std::stable_partition(values_.begin(), values_.end(), is_picture) - values_.begin();
}

std::size_t Chain::value_of(const ExpressionNode& node) const {
    return std::ranges::find(values_, &node, &Value::node) - values_.begin();
}

Region Chain::region_of(const Step& step, const Region& piece) const {
    if (step.result == nullptr) return piece;
    return regions_[value_of(*step.result)];
}

/// From the last step back, each value gets the hull of what its readers need.
const std::vector<Region>& Chain::regions_for(const Region& piece) const {
    if (last_piece_ == piece) return regions_;
    last_piece_.reset();
    regions_.assign(values_.size(), nothing);
    for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
        if (step->result != nullptr) {
            Interval& columns = regions_[value_of(*step->result)].x;
            columns.begin -= columns.begin % step->job.column_granule;
        }
        const Region region = region_of(*step, piece);
        for (const Operand& operand : step->job.operands) {
            const Expression* input = expression_in(operand);
            if (input == nullptr || is_nothing(region)) continue;
            const std::size_t value = value_of(input->node());
            regions_[value] = values_[value].wraps
                                  ? wanted_by(operand, region)
                                  : hull(regions_[value], moved(read_by(operand, region), input->corner()));
        }
    }
    last_piece_ = piece;
    return regions_;
}

/// With unused columns that keep the region aligned as in the whole picture.
Shape Chain::buffer_shape(const Step& step, const Region& region) const {
    Shape shape = resized(step.result->shape, extent_of(region));
    if (!steps_.back().job.needs_plain_windows) shape.extent.width += region.x.begin % aligned_columns;
    return shape;
}

std::uint64_t Chain::scratch_bytes(const Region& piece) const {
    (void)regions_for(piece);
    std::uint64_t bytes = 0;
    for (const Step& step : steps_) {
        const Region region = region_of(step, piece);
        if (is_nothing(region)) continue;
        if (step.job.scratch_bytes) bytes += step.job.scratch_bytes(region);
        if (step.result != nullptr) bytes += Patch::aligned_bytes(buffer_shape(step, region));
    }
    return bytes;
}

Window Chain::window_for(const Operand& input, const Region& region, const Window& held) const {
    const Expression& expression = *expression_in(input);
    Window window{held.patch, held.region, expression.shape().extent};
    window.patch.shape.format = expression.shape().format;
    if (values_[value_of(expression.node())].wraps || window.whole.pixels() == 0) return window;
    window.region = read_by(input, region);
    Box box = box_of(moved(window.region, expression.corner()));
    const Box outer = box_of(held.region);
    box.x -= outer.x, box.y -= outer.y, box.z -= outer.z;
    window.patch = window.patch.crop(box);
    return window;
}

void Chain::run(std::span<const Launches> launches, const Region& piece, std::span<const Window> windows) const {
    (void)regions_for(piece);
    std::vector<Window> held(windows.begin(), windows.begin() + static_cast<std::ptrdiff_t>(picture_count_));
    held.resize(values_.size());
    auto own_operand = windows.begin() + static_cast<std::ptrdiff_t>(picture_count_);
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        const Step& step = steps_[index];
        const Region region = region_of(step, piece);
        if (is_nothing(region)) continue;
        std::vector<Window> own;
        for (const Operand& operand : step.job.operands) {
            if (const Expression* input = expression_in(operand)) {
                own.push_back(window_for(operand, region, held[value_of(input->node())]));
            } else if (step.result == nullptr) {
                own.push_back(*own_operand++);
            } else {
                const Shape shape = buffer_shape(step, region);
                const Box box = Box::at({shape.extent.width - region.x.size()}, extent_of(region));
                held[value_of(*step.result)] = {Patch::allocate(device_, shape).crop(box), region, step.job.domain};
                own.push_back(held[value_of(*step.result)]);
                own.back().patch.shape.format = operand.shape().format;
            }
        }
        launches[index].run(region, own);
    }
}

Job Chain::job() const {
    const Job& last = steps_.back().job;
    Job job{
        .domain = last.domain, .column_granule = last.column_granule, .needs_plain_windows = last.needs_plain_windows};
    // Such work may write over its input.
    const bool is_pointwise = std::ranges::all_of(steps_, [](const Step& step) {
        return std::ranges::none_of(step.job.operands, [](const Operand& operand) {
            return operand.region_for || (expression_in(operand) != nullptr && is_cropped(*expression_in(operand)));
        });
    });
    for (std::size_t value = 0; value < picture_count_; ++value) {
        Operand& operand = job.operands.emplace_back(Operand{values_[value].node->picture.value()});
        if (!is_pointwise)
            operand.region_for = [this, value](const Region& piece) { return regions_for(piece)[value]; };
        if (values_[value].wraps) operand.border = Border::wrap;
    }
    for (const Operand& operand : last.operands) {
        if (expression_in(operand) == nullptr) job.operands.push_back(operand);
    }
    if (steps_.size() > 1 || last.scratch_bytes)
        job.scratch_bytes = [this](const Region& piece) { return scratch_bytes(piece); };
    job.start = [this] {
        const auto launches = std::make_shared<std::vector<Launches>>();
        for (const Step& step : steps_) launches->push_back(step.job.start());
        return Launches{
            [=, this](const Region& piece, std::span<const Window> windows) { run(*launches, piece, windows); },
            [=] {
                for (const Launches& own : *launches) own.finish();
            }};
    };
    return job;
}

std::string Chain::describe() const {
    std::string text;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        const Job& job = steps_[index].job;
        const Operand& output = *std::ranges::find_if(job.operands, &Operand::is_output);
        text += fmt::format("{}. {}: {}\n", index + 1, job.name, to_string(output.shape()));
    }
    return text;
}

}  // namespace pelwave::detail
