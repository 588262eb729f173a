#pragma once

#include "codec/encode/encode_parameters.hpp"
#include "codec/mq/mq_coder.hpp"
#include "codestream/layout.hpp"

namespace pelwave::detail {

/// Bytes of passes, with a guess at what they add to packet headers.
struct PassBytes {
    std::int64_t total = 0;
    /// By component. In a budget, none set no bound.
    std::vector<std::int64_t> components{};
};

/// Deals the passes of Part 1 blocks to layers so that each byte takes away the most error (T.800, J.14).
class LayerAllocator {
public:
    /// For one of the pictures whose blocks were measured.
    LayerAllocator(const Layout& layout, const MeasuredBlocks& measured, std::size_t picture, const RateTarget& target);

    /// Of the passes that take away at least so much squared error for each byte, in squares of the samples' range.
    [[nodiscard]] std::int64_t bytes_above(double slope) const;
    /// Of the best passes, if the rest would together take away no more than that squared error.
    [[nodiscard]] std::int64_t bytes_leaving(double error) const;
    [[nodiscard]] std::int64_t all_bytes() const { return all_bytes_; }

    /// Gives a layer the best passes that fit in the budget beside those of the layers before, and leaves the later
    /// layers empty. Returns what all of them take.
    PassBytes fill(int layer, const PassBytes& budget);

    const CodedBlocks& coded();

private:
    /// The passes between two corners of the convex hull of a block's errors and lengths.
    struct Increment {
        float slope;
        std::uint32_t block;
        std::uint32_t bytes;
        std::uint16_t component;
        std::uint8_t first_pass;
        std::uint8_t end_pass;
    };

    struct Layer {
        /// By block: its passes up to and with this layer.
        std::vector<std::uint8_t> passes;
        PassBytes taken;
    };

    void add_hull(std::uint32_t block, std::uint16_t component, double weight);

    std::span<const BlockPasses> blocks_;
    std::span<const PassEnd> ends_;
    std::uint8_t style_;
    /// From the steepest down.
    std::vector<Increment> increments_;
    std::int64_t all_bytes_ = 0;
    Layer nothing_;
    std::vector<Layer> layers_;
    CodedBlocks coded_;
};

}  // namespace pelwave::detail
