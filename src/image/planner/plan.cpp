#include "image/planner/plan.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "image/shape.hpp"
#include "image/splitter.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// One piece goes up while one is worked on and one comes down.
constexpr std::size_t deepest_pipeline = 3;

std::optional<Patch> usable_patch(const Job& job, const Operand& operand, const Region& region) {
    const auto* image = std::get_if<Image>(&operand.picture);
    if (image == nullptr || operand.always_staged) return std::nullopt;
    for (int axis = 0; axis < 3; ++axis) {
        if (region[axis].end > static_cast<std::int64_t>(image->shape().extent[axis])) return std::nullopt;
    }
    const Image part = image->crop(box_of(region));
    if (job.needs_plain_windows) return plain_patch(part);
    const std::vector<PlacedPatch> patches = patches_of(part);
    if (patches.size() != 1) return std::nullopt;
    const Patch& patch = patches[0].patch;
    if (operand.is_output ? !patch.writable || !patch.fills_its_texels() : !patch.readable) return std::nullopt;
    return patch;
}

/// Lists the pieces that a Splitter makes of a job. None may need more than `most` bytes.
class PieceLister {
public:
    PieceLister(const Job& job, std::uint64_t most, std::vector<Region>& pieces)
        : job_(job), most_(most), pieces_(pieces) {}

    struct Halves {
        Region first;
        Region second;
        std::uint64_t bytes;
    };

    [[nodiscard]] double cost(const Region& piece) const { return static_cast<double>(bytes_for(piece)); }

    [[nodiscard]] std::optional<Halves> halves(const Region& piece) const {
        const std::uint64_t bytes = bytes_for(piece);
        const std::optional<Halves> best = best_halves(piece);
        if (bytes > most_ && !best) {
            fail(ErrorKind::memory,
                 "the smallest piece of this work needs {} bytes of device memory, and {} are available", bytes, most_);
        }
        // Halves that mostly repeat each other's reads gain nothing.
        return bytes <= most_ && best && best->bytes > bytes + bytes / 2 ? std::nullopt : best;
    }

    void run(const Region& piece) { pieces_.push_back(piece); }
    static bool recover() { return false; }

private:
    [[nodiscard]] std::uint64_t bytes_for(const Region& piece) const {
        std::uint64_t bytes = job_.scratch_bytes ? job_.scratch_bytes(piece) : 0;
        for (const Operand& operand : job_.operands) bytes += Binding(job_, operand, piece).staged_bytes();
        return bytes;
    }

    /// Whole rows are best for transfers, so an inner axis is cut only if that stages clearly less.
    [[nodiscard]] std::optional<Halves> best_halves(const Region& piece) const {
        std::optional<Halves> best;
        for (int axis = 2; axis >= 0; --axis) {
            const Interval& whole = piece[axis];
            const std::int64_t granule = axis > 0                              ? 1
                                         : whole.size() >= 2 * aligned_columns ? aligned_columns
                                                                               : job_.column_granule;
            const std::int64_t middle = round_up(whole.begin + whole.size() / 2, granule);
            if (middle <= whole.begin || middle >= whole.end) continue;
            Halves halves{piece, piece, 0};
            halves.first[axis].end = halves.second[axis].begin = middle;
            halves.bytes = bytes_for(halves.first) + bytes_for(halves.second);
            if (!best || halves.bytes < best->bytes - best->bytes / 5) best = halves;
        }
        return best;
    }

    const Job& job_;
    std::uint64_t most_;
    std::vector<Region>& pieces_;
};

}  // namespace

Binding::Binding(const Job& job, const Operand& operand, const Region& piece)
    : region(operand.region_for ? operand.region_for(piece) : piece), staged(operand.shape()) {
    if (!operand.is_output) region = held_region(region, staged.extent, operand.border);
    in_place = usable_patch(job, operand, region);
    if (region.x.size() >= 4 * aligned_columns && !job.needs_plain_windows) padding = region.x.begin % aligned_columns;
    staged.extent = extent_of(region);
    staged.extent.width += padding;
}

std::vector<Region> cut_at_tiles(const Job& job) {
    const Region all = Region::of(job.domain);
    std::array<std::set<std::int64_t>, 3> cuts{{{0, all.x.end}, {0, all.y.end}, {0, all.z.end}}};
    for (const Operand& operand : job.operands) {
        const auto* image = std::get_if<Image>(&operand.picture);
        if (image == nullptr || image->shape().extent != job.domain) continue;
        if (job.needs_plain_windows && image->storage() != Storage::buffer) continue;
        for (const PlacedPatch& placed : patches_of(*image)) {
            cuts[0].insert(static_cast<std::int64_t>(placed.at.x) / job.column_granule * job.column_granule);
            cuts[1].insert(static_cast<std::int64_t>(placed.at.y));
            cuts[2].insert(static_cast<std::int64_t>(placed.at.z));
        }
    }
    std::vector<Region> regions{all};
    for (int axis = 2; axis >= 0; --axis) {
        std::vector<Region> finer;
        for (Region region : regions) {
            for (auto end = std::next(cuts.at(axis).begin()); end != cuts.at(axis).end(); ++end) {
                region[axis] = {*std::prev(end), *end};
                finer.push_back(region);
            }
        }
        regions = std::move(finer);
    }
    return regions;
}

Plan make_plan(const Job& job, const std::vector<Region>& regions, std::uint64_t available,
               std::uint64_t largest_allocation) {
    // Small pieces fill a pipeline soon, and keep the seams between tiles narrow. Work on images that plans each piece
    // for itself wants few of them.
    const std::uint64_t enough = std::uint64_t{job.scratch_bytes && !job.streams() ? 512U : 32U} << 20;
    const std::uint64_t most = std::min(available, largest_allocation);
    Splitter splitter(static_cast<double>(std::min({enough, most, available / (deepest_pipeline + 1)})));

    Plan plan{{}, std::vector<std::size_t>(job.operands.size())};
    PieceLister lister(job, most, plan.pieces);
    for (const Region& region : regions) splitter.run(region, lister);
    for (const Region& piece : plan.pieces) {
        for (std::size_t index = 0; index < job.operands.size(); ++index) {
            plan.staging_bytes[index] =
                std::max(plan.staging_bytes[index], Binding(job, job.operands[index], piece).staged_bytes());
        }
        if (job.scratch_bytes) plan.bytes = std::max(plan.bytes, job.scratch_bytes(piece));
    }
    const std::uint64_t slot = std::accumulate(plan.staging_bytes.begin(), plan.staging_bytes.end(), std::uint64_t{0});
    if (job.streams()) {
        const std::uint64_t fitting = (available - plan.bytes) / std::max<std::uint64_t>(slot, 1);
        plan.depth = std::clamp<std::uint64_t>(fitting, 1, std::min(deepest_pipeline, plan.pieces.size()));
    }
    plan.bytes += plan.depth * slot;
    return plan;
}

}  // namespace pelwave::detail
