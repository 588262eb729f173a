#pragma once

#include "image/planner/job.hpp"

namespace pelwave::detail {

/// How a piece reaches an operand.
struct Binding {
    Region region;
    /// The operand's own memory, if the work can use it as it lies.
    std::optional<Patch> in_place;
    /// Otherwise, what its staging buffer holds: the region, after `padding` unused columns that keep it aligned.
    Shape staged{};
    std::size_t padding = 0;

    Binding(const Job& job, const Operand& operand, const Region& piece);

    [[nodiscard]] std::size_t staged_bytes() const { return in_place ? 0 : Patch::aligned_bytes(staged); }
};

struct Plan {
    std::vector<Region> pieces;
    /// By operand: the most that a piece stages.
    std::vector<std::size_t> staging_bytes;
    /// How many pieces are under way at once, each with staging buffers of its own.
    std::size_t depth = 1;
    /// All the device memory that the plan takes.
    std::uint64_t bytes = 0;
};

/// The domain, cut where the tiles of its images meet.
std::vector<Region> cut_at_tiles(const Job& job);

/// Cuts the regions further until their pieces fit. Throws, with the bytes needed, if even the smallest does not.
Plan make_plan(const Job& job, const std::vector<Region>& regions, std::uint64_t available,
               std::uint64_t largest_allocation);

}  // namespace pelwave::detail
