#include "codec/encode/batch.hpp"

#include "codec/encode/block_sample.hpp"
#include "codec/encode/quantiser_steps.hpp"
#include "codec/ht/ht_coder.hpp"

namespace pelwave::detail {

void Batch::plan_whole(std::span<const PictureMap> pictures) {
    TransformPlan transform(Direction::analysis, index_type_for(layout_.parameters(), Direction::analysis));
    for (const PictureMap& picture : pictures) {
        for (std::size_t tile = 0; tile < layout_.tiles().size(); ++tile) {
            const BandPlaces places = add_tile(transform, layout_.parameters(), tile, picture);
            for (const Precinct& precinct : layout_.precincts_of(layout_.tiles()[tile])) {
                for (const BlockGrid& grid : layout_.grids_of(precinct)) {
                    add_blocks(precinct.component, grid, grid.area, places[precinct.component][grid.band]);
                }
            }
        }
    }
    plan(transform);
    is_whole_ = true;
}

void Batch::add_blocks(std::size_t component, const BlockGrid& grid, const Rect& part, const Placement& band) {
    const ComponentParameters& parameters = layout_.parameters().defaults.components[component];
    const Rect all = grid.area.cells(grid.block_width_log2, grid.block_height_log2);
    const Rect cells = grid.area.intersect(part).cells(grid.block_width_log2, grid.block_height_log2);
    for (std::int64_t row = cells.y0; row < cells.y1; ++row) {
        for (std::int64_t column = cells.x0; column < cells.x1; ++column) {
            const auto index = static_cast<std::uint32_t>((row - all.y0) * grid.columns + column - all.x0);
            QuantisedBlock block =
                quantised_block(parameters, grid.band, grid.block_area(index), band, Direction::analysis);
            block.half_steps = !parameters.coding.reversible;
            blocks_.blocks.push_back(block);
            numbers_.push_back(grid.first_block + index);
            components_.push_back(component);
            bands_.push_back(grid.band);
        }
    }
}

void Batch::plan(const TransformPlan& transform) {
    blocks_.index_type = transform.band_type();
    index_bytes_ = transform.band_bytes();
    ll_bytes_ = transform.low_bytes();
    levels_ = transform.batch(device_);
}

void Batch::reserve() {
    indices_.reserve(index_bytes_);
    ll_bands_.reserve(ll_bytes_);
}

void Batch::release() {
    workspace_.give_back({&indices_, &ll_bands_, &chosen_indices_});
}

void Batch::transform(const std::vector<PictureBuffer>& pictures) {
    LevelBatch& levels = levels_.value();
    device_.in_turn([&] { levels.enqueue(queue_, {pictures, ll_bands_.get(), indices_.get()}); });
    has_new_indices_ = true;
}

MagnitudeCounter Batch::make_counter(std::size_t pictures, const RateTarget& target) const {
    const ImageSize& size = layout_.parameters().size;
    std::vector<MagnitudeCounter::Part> parts;
    for (std::size_t picture = 0, index = 0; picture < pictures; ++picture) {
        MagnitudeCounter::Part sample{picture, true}, rest{picture, false};
        for (const std::size_t end = index + numbers_.size() / pictures; index < end; ++index) {
            const QuantisedBlock& block = blocks_.blocks[index];
            const double error = index_error(first_component(), size.components[0].bits, bands_[index]) *
                                 target.weights[components_[index]][bands_[index]];
            (is_in_sample(numbers_[index]) ? sample : rest)
                .blocks.push_back(
                    {block.offset, block.row_step, block.width, block.height, static_cast<float>(error), 0});
        }
        parts.push_back(std::move(sample));
        parts.push_back(std::move(rest));
    }
    return {workspace_, blocks_.index_type, parts};
}

void Batch::add_to(std::span<SizeModel> models, const RateTarget& target) {
    if (!counter_) counter_.emplace(make_counter(models.size(), target));
    counter_->count(queue_, indices_.get(), models);
}

BlockEncoder& Batch::plain_coder() {
    if (!plain_) {
        const bool is_ht = (first_component().coding.style & block_style::ht) != 0;
        plain_ = is_ht ? make_ht_encoder(workspace_, blocks_) : make_mq_encoder(workspace_, blocks_, false);
    }
    return turn_to(*plain_);
}

void Batch::consume_indices() {
    plain_coder().consume(queue_, indices_.get());
    is_consumed_ = true;
}

const CodedBlocks& Batch::code() {
    if (!std::exchange(is_consumed_, false)) plain_coder().enqueue(queue_, indices_.get());
    return plain_->collect(queue_);
}

const CodedBlocks& Batch::code(std::span<const CoarserSteps> coarser) {
    if (!requantising_) requantising_ = make_requantising_encoder(workspace_, blocks_);
    std::vector<CoarserStep> steps(numbers_.size());
    std::size_t block = 0;
    for (const CoarserSteps& own : coarser) {
        for (const std::size_t end = block + steps.size() / coarser.size(); block < end; ++block)
            steps[block] = own.of(components_[block], bands_[block], numbers_[block]);
    }
    requantising_->set_steps(steps, chosen_indices_.reserve(index_bytes_), std::exchange(has_new_indices_, false));
    turn_to(*requantising_, !coarser[0].varies_within_bands()).enqueue(queue_, indices_.get());
    return requantising_->collect(queue_);
}

const MeasuredBlocks& Batch::measure(std::span<const DroppedPlanes> dropped_planes) {
    if (!measuring_) measuring_ = make_mq_encoder(workspace_, blocks_, true);
    dropped_planes_.resize(dropped_planes.size());
    if (!std::ranges::equal(dropped_planes, dropped_planes_)) {
        std::vector<std::uint8_t> planes(numbers_.size());
        for (std::size_t block = 0, in_picture = planes.size() / dropped_planes.size(); block < planes.size();
             ++block) {
            const DroppedPlanes& own = dropped_planes[block / in_picture];
            const int dropped = own.empty() ? 0 : own[components_[block]][bands_[block]];
            planes[block] = std::max(std::min(dropped, blocks_.blocks[block].planes - 1), 0);
        }
        measuring_->drop_planes(planes);
        std::ranges::copy(dropped_planes, dropped_planes_.begin());
    }
    turn_to(*measuring_).enqueue(queue_, indices_.get());
    return measuring_->collect_passes(queue_);
}

BlockEncoder& Batch::turn_to(BlockEncoder& coder, bool may_give_cleanups) {
    if (is_whole_ && may_give_cleanups && last_coder_ != &coder) cleanup_places_ = coder.allow_cleanups();
    last_coder_ = &coder;
    return coder;
}

}  // namespace pelwave::detail
