#include "codec/encode/rate_control.hpp"

#include <cmath>

#include "codec/encode/byte_search.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

constexpr double psnr_tolerance = 0.05;
/// About what PSNR gains when the bytes grow, or the step shrinks, by a factor of e.
constexpr double psnr_slope = 6.5;

}  // namespace

const Assembly& RateControl::run(const PsnrOf& psnr_of) {
    if (target_.bytes != no_cap || !target_.layer_bytes.empty()) measure_headers();
    if (target_.takes_all(parameters())) {
        write(blocks_.code(), writings_);
    } else if (target_.searches_step(parameters())) {
        target_.psnr ? search_step_for_psnr(psnr_of) : search_steps_for_bytes();
    } else {
        target_.psnr ? cut_passes_for_psnr(psnr_of) : cut_passes_for_bytes();
    }
    return *file_;
}

void RateControl::write(const CodedBlocks& coded, std::span<const WriteOptions* const> writings,
                        std::span<const CoarserSteps> coarser) {
    std::vector<const Parameters*> signalled;
    signalled.reserve(coarser.size());
    for (const CoarserSteps& steps : coarser) signalled.push_back(&steps.signalled());
    queue_.on_host("write headers (host)", [&] { file_ = &writer_.write_all(coded, writings, signalled); });
}

void RateControl::measure_headers() {
    CodedBlocks none;
    none.reset(writings_.size() * layout_.block_count());
    std::vector<CoarserSteps> coarsest;
    if (target_.searches_step(parameters()))
        coarsest.assign(writings_.size(), {parameters(), target_, {coarsest_step()}});
    write(none, writings_, coarsest);
    for (std::size_t picture = 0; picture < writings_.size(); ++picture) {
        header_bytes_[picture] = file_->size_of_file(picture);
        if (header_bytes_[picture] <= byte_cap(picture)) continue;
        fail(ErrorKind::argument, "{} bytes are too few: the headers and metadata of this file alone take {}",
             target_.bytes, header_bytes_[picture]);
    }
}

std::uint64_t RateControl::byte_cap(std::size_t picture) const {
    // Enough for a rough picture.
    constexpr std::uint64_t least_body_bytes = 32;
    return target_.allow_overshoot ? std::max(target_.bytes, header_bytes_[picture] + least_body_bytes) : target_.bytes;
}

double RateControl::psnr_shortfall(const PsnrOf& psnr_of) {
    psnr_ = psnr_of(*file_);
    return target_.psnr.value_or(0) - *psnr_;
}

double RateControl::coarsest_step() const {
    // Subsampled chroma weighs more than 1.
    double heaviest = 1;
    for (const std::vector<double>& weights : target_.weights) heaviest = std::max(heaviest, std::ranges::max(weights));
    return std::ldexp(4 * heaviest, parameters().defaults.components[0].coding.levels);
}

/// An HT block cannot be cut, so all are coded again until the step is right. One step for all bands leaves their
/// errors and bytes in the same balance.
void RateControl::search_step_for_psnr(const PsnrOf& psnr_of) {
    const double first = step_for_psnr(target_.psnr.value_or(0), parameters().defaults.colour_transform);
    Search search(std::log(first), std::log(finest_step()), std::log(coarsest_step()), psnr_slope, psnr_tolerance);
    search.run([&](double log) {
        const std::array coarser{CoarserSteps(parameters(), target_, {std::exp(log)})};
        write(blocks_.code(coarser), writings_, coarser);
        return psnr_shortfall(psnr_of);
    });
}

/// A picture that is done keeps its segments while the others go on.
void RateControl::search_steps_for_bytes() {
    std::vector<SizeModel> models(writings_.size());
    blocks_.add_to(models, target_);
    std::vector<ByteSearch> searches;
    searches.reserve(models.size());
    for (const SizeModel& model : models)
        searches.emplace_back(model, layout_.block_count(), room(searches.size()), finest_step(), coarsest_step());
    while (!std::ranges::all_of(searches, &ByteSearch::is_done)) {
        std::vector<CoarserSteps> coarser;
        coarser.reserve(searches.size());
        for (const ByteSearch& search : searches) coarser.emplace_back(parameters(), target_, search.choice());
        write(blocks_.code(coarser), writings_, coarser);
        for (std::size_t picture = 0; picture < searches.size(); ++picture)
            searches[picture].tell(static_cast<double>(file_->size_of_file(picture) - header_bytes_[picture]));
    }
}

/// The planes that were left out are missed only where the estimate was far off. All are then coded.
void RateControl::cut_passes_for_psnr(const PsnrOf& psnr_of) {
    std::array<DroppedPlanes, 1> dropped_planes;
    if (may_drop_planes())
        dropped_planes[0] =
            planes_below(step_for_psnr(target_.psnr.value_or(0), parameters().defaults.colour_transform));
    for (;; dropped_planes[0].clear()) {
        std::vector<LayerAllocator> allocators = rank_passes(dropped_planes);
        fit_listed_layers(allocators[0], 0);
        search_passes(allocators[0], psnr_of);
        const bool needs_more = psnr_ < target_.psnr;
        if (dropped_planes[0].empty() || !needs_more) return;
    }
}

void RateControl::cut_passes_for_bytes() {
    std::vector<DroppedPlanes> dropped_planes = planes_to_drop_for_bytes();
    std::vector<LayerAllocator> allocators = rank_passes(dropped_planes);
    // A picture whose passes barely fill its room gets all its planes.
    bool misses_planes = false;
    for (std::size_t picture = 0; picture < allocators.size(); ++picture) {
        if (static_cast<double>(allocators[picture].all_bytes()) < 1.1 * room(picture))
            misses_planes |= !std::exchange(dropped_planes[picture], {}).empty();
    }
    if (misses_planes) allocators = rank_passes(dropped_planes);

    const int listed = static_cast<int>(target_.layer_bytes.size()), last = parameters().defaults.layers - 1;
    for (std::size_t picture = 0; picture < allocators.size(); ++picture) {
        LayerAllocator& allocator = allocators[picture];
        fit_listed_layers(allocator, picture);
        fit_layers(allocator, picture, listed, last, byte_cap(picture), useful_bytes(allocator, last));
        // A lone file need not be copied.
        if (allocators.size() == 1) return;
        joined_files_.append_files(*file_);
    }
    file_ = &joined_files_;
}

std::vector<DroppedPlanes> RateControl::planes_to_drop_for_bytes() {
    std::vector<DroppedPlanes> dropped(writings_.size());
    if (!may_drop_planes() || target_.bytes == no_cap) return dropped;
    std::vector<SizeModel> models(writings_.size());
    blocks_.add_to(models, target_);
    for (std::size_t picture = 0; picture < models.size(); ++picture)
        dropped[picture] = planes_below(models[picture].step_for(room(picture), finest_step()));
    return dropped;
}

/// Planes far below the step that the target comes to would be coded only to be cut off.
DroppedPlanes RateControl::planes_below(double step) const {
    DroppedPlanes dropped;
    bool drops_any = false;
    for (const std::vector<double>& weights : target_.weights) {
        std::vector<int>& planes = dropped.emplace_back();
        for (const double weight : weights)
            drops_any |= planes.emplace_back(std::ilogb(step / weight / finest_step()) - 1) > 0;
    }
    return drops_any ? dropped : DroppedPlanes();
}

std::vector<LayerAllocator> RateControl::rank_passes(std::span<const DroppedPlanes> dropped_planes) {
    const MeasuredBlocks& measured = blocks_.measure(dropped_planes);
    std::vector<LayerAllocator> allocators;
    allocators.reserve(writings_.size());
    queue_.on_host("rank passes (host)", [&] {
        while (allocators.size() < writings_.size())
            allocators.emplace_back(layout_, measured, allocators.size(), target_);
    });
    return allocators;
}

void RateControl::fit_listed_layers(LayerAllocator& allocator, std::size_t picture) {
    for (int layer = 0; layer < std::ssize(target_.layer_bytes); ++layer)
        fit_layers(allocator, picture, layer, layer, target_.layer_bytes[layer], useful_bytes(allocator, layer));
}

std::int64_t RateControl::useful_bytes(const LayerAllocator& allocator, int layer) const {
    return target_.layer_errors.empty() ? allocator.all_bytes() : allocator.bytes_leaving(target_.layer_errors[layer]);
}

void RateControl::search_passes(LayerAllocator& allocator, const PsnrOf& psnr_of) {
    // The squared error that a byte takes away is about this many times the mean squared error that is left.
    constexpr double usual_slope = 24;
    const auto log_of = [](std::int64_t bytes) { return std::log(static_cast<double>(bytes) + 1); };
    const std::int64_t first = allocator.bytes_above(usual_slope * std::pow(10, -target_.psnr.value_or(0) / 10));
    Search{-log_of(first), -log_of(allocator.all_bytes() + 1), 0, psnr_slope, psnr_tolerance}.run(
        [&](double smallness) {
            fit_layers(allocator, 0, 0, parameters().defaults.layers - 1, byte_cap(0),
                       static_cast<std::int64_t>(std::exp(-smallness) - 1));
            return psnr_shortfall(psnr_of);
        });
}

/// Fills layers that each end at half the next, and corrects the budget for what their packet headers come to.
/// If the file is past the cap without them, they stay empty.
void RateControl::fit_layers(LayerAllocator& allocator, std::size_t picture, int first_layer, int last_layer,
                             std::uint64_t cap, std::int64_t most_pass_bytes) {
    constexpr int rounds_that_may_grow = 3;
    const auto spare_of = [](std::uint64_t most, std::uint64_t used) { return static_cast<std::int64_t>(most - used); };
    PassBytes budget{std::min(most_pass_bytes, spare_of(cap, header_bytes_[picture]))};
    if (target_.component_bytes != no_cap) {
        budget.components.assign(parameters().size.components.size(), spare_of(target_.component_bytes, 0));
    }
    for (int round = 0;; ++round) {
        PassBytes taken;
        queue_.on_host("choose passes (host)", [&] {
            for (int layer = first_layer; layer < last_layer; ++layer) {
                allocator.fill(layer, {budget.total >> (last_layer - layer), budget.components});
            }
            taken = allocator.fill(last_layer, budget);
        });
        write(allocator.coded(), {&writings_[picture], 1});

        // A byte of the file is so many of the budget. What goes over is taken off with a margin that grows.
        const double worth = std::clamp(
            static_cast<double>(taken.total) / static_cast<double>(file_->size - header_bytes_[picture] + 1), 0.1, 1.0);
        bool fits = true;
        const auto corrected = [&](std::int64_t used, std::int64_t spare) {
            const auto change = static_cast<std::int64_t>(std::floor(worth * static_cast<double>(spare)));
            fits &= spare >= 0;
            if (spare < 0) return used + change - (std::int64_t{1} << round) / 2;
            return round < rounds_that_may_grow ? used + change - change / 8 : used;
        };
        const std::int64_t spare = spare_of(cap, file_->size);
        const bool has_all = budget.total == most_pass_bytes;
        const bool has_nothing = budget.total < 0;
        budget.total = std::min(corrected(taken.total, spare), most_pass_bytes);
        for (std::size_t c = 0; c < budget.components.size(); ++c) {
            budget.components[c] =
                corrected(taken.components[c], spare_of(target_.component_bytes, file_->component_bytes[c]));
        }
        const bool is_full = has_all || spare <= static_cast<std::int64_t>(cap / 2000);
        if (has_nothing || (fits && (is_full || round >= rounds_that_may_grow))) return;
    }
}

}  // namespace pelwave::detail
