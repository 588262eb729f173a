#pragma once

#include "image/expression/steps.hpp"

namespace pelwave::detail {

/// A job with expressions among its inputs, as one job on the pictures at which they start. Each piece goes through
/// all the steps, with buffers of just the size that it needs between them.
class Chain {
public:
    Chain(const Device& device, const Job& last);

    /// It refers to this object.
    [[nodiscard]] Job job() const;

    /// A line for each step.
    [[nodiscard]] std::string describe() const;

private:
    /// A picture that steps read: one at which expressions start, or an earlier step's result.
    struct Value {
        const ExpressionNode* node;
        /// It is read once, whole and with a border that wraps, so its window may run over its edges.
        bool wraps = false;
        int readers = 0;
    };

    [[nodiscard]] std::size_t value_of(const ExpressionNode& node) const;
    [[nodiscard]] const std::vector<Region>& regions_for(const Region& piece) const;
    [[nodiscard]] Region region_of(const Step& step, const Region& piece) const;
    [[nodiscard]] Shape buffer_shape(const Step& step, const Region& region) const;
    [[nodiscard]] std::uint64_t scratch_bytes(const Region& piece) const;
    [[nodiscard]] Window window_for(const Operand& input, const Region& region, const Window& held) const;
    void run(std::span<const Launches> launches, const Region& piece, std::span<const Window> windows) const;

    Device device_;
    std::vector<Step> steps_;
    /// The pictures first, as the job's operands are. Those of the last step that are no expressions follow there.
    std::vector<Value> values_;
    std::size_t picture_count_ = 0;
    /// The planner asks about one piece several times in a row.
    mutable std::optional<Region> last_piece_;
    mutable std::vector<Region> regions_;
};

}  // namespace pelwave::detail
