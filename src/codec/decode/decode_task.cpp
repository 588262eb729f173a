#include "codec/decode/decode_task.hpp"

#include "codec/decode/output_shapes.hpp"
#include "codec/stop_interval.hpp"
#include "codec/tiled/tiled_decode.hpp"
#include "codestream/tile_container.hpp"
#include "image/frame_layout.hpp"

namespace pelwave::detail {

DecodeTask::DecodeTask(DecodeContext& context, ByteSpan bytes, DecodeTarget to)
    : context_(context), memory_(bytes), target_(std::move(to)) {}

DecodeTask::DecodeTask(DecodeContext& context, const Source& source, DecodeTarget to)
    : context_(context), source_(&source), target_(std::move(to)) {}

DecodeTask::DecodeTask(DecodeContext& context, DecodeRequest request)
    : context_(context),
      reader_(std::move(request.reader)),
      own_selection_(std::move(request.selection)),
      target_(std::move(request.target)) {
    control = std::move(request.control);
}

DecodeTask::DecodeTask(DecodeContext& context, Reader reader, Selection selection)
    : context_(context), reader_(std::move(reader)), own_selection_(std::move(selection)) {}

void DecodeTask::open() {
    const DecodeOptions& options = context_.options;
    const ReaderOptions reading{options.partial, options.limits};
    const Selection& selection = own_selection_ ? *own_selection_ : context_.default_selection;
    if (!reader_ && may_be_tile_container(*source_)) reader_.emplace(borrowed(*source_), reading);
    if (reader_ && reader_->tiles() != nullptr) {
        outcome.warnings = tiled_.emplace(reader_->tiles()->resolve(selection)).warnings;
        return;
    }
    request_.emplace(reader_ ? reader_->file() : own_file_.emplace(*source_, reading), selection);
    const DeviceState& device = context_.device.state();
    // HT decodes about four times as fast as Part 1.
    constexpr double part1_samples_per_core = 12.5e6;
    const bool is_ht = coder() == BlockCoder::ht;
    double most_samples = samples_between_stops(*this, device, (is_ht ? 4 : 1) * part1_samples_per_core);
    // Pieces use the same memory in turn. The pages that this spares a command cost as much as the blocks done twice.
    constexpr double samples_of_host_piece = 12.5e6;
    if (device.is_host() && stored() != nullptr) most_samples = std::min(most_samples, samples_of_host_piece);
    sizes_.emplace(device, *request_, most_samples);
    demand = demand_with(nullptr);
    demand.weight = std::max(demand.weight, sizes_->samples() / most_samples);
}

BlockCoder DecodeTask::coder() const {
    const std::uint8_t style = request_->headers.parameters.defaults.components[0].coding.style;
    return (style & block_style::ht) != 0 ? BlockCoder::ht : BlockCoder::mq;
}

Demand DecodeTask::demand_with(const SegmentPack* pack) const {
    const bool is_reversible = request_->headers.parameters.defaults.components[0].coding.reversible;
    // A Part 1 block keeps only one lane busy, and lossy files leave many empty, so more of them make a full group.
    // Lossy HT needs large groups too, as its kernels take less time than the driver does to launch them.
    const double work = sizes_->samples() / (is_reversible ? 1 : coder() == BlockCoder::ht ? 2 : 2.2);
    const bool is_in_place = std::holds_alternative<Image>(target_) && !request_->selection.recipe.finish;
    return Demand::of(work, sizes_->working_bytes(pack) + (is_in_place ? 0 : sizes_->output_bytes()),
                      context_.device.state(), fits_at_once() ? Loan::of(sizes_->transform_bytes(), coder()) : Loan{});
}

void DecodeTask::estimate() {
    if (request_ || tiled_) return;
    open();
    check_target();
}

void DecodeTask::check_target() {
    const std::vector<ComponentInfo>& components = tiled_ ? tiled_->outputs : request_->selection.outputs;
    const bool is_planar = (own_selection_ ? *own_selection_ : context_.default_selection).planar;
    if (const StoredOutput* frame = stored()) {
        check_frame(frame->layout, frame->sink != nullptr ? frame->layout.bytes() : frame->memory.size());
        return detail::check_target(components, frame->layout);
    }
    is_streamed = strips != nullptr;
    if (std::holds_alternative<NewPlanes>(target_) || (is_streamed && is_planar)) {
        shapes = own_shapes(components);
        return;
    }
    if (std::holds_alternative<NewImage>(target_)) {
        shapes = {common_shape(components, is_planar)};
        return;
    }
    if (std::holds_alternative<NewHostImage>(target_))
        planes = {host_image_.emplace(common_shape(components, is_planar)).view()};
    if (const auto* image = std::get_if<Image>(&target_)) planes = {*image};
    if (const auto* view = std::get_if<WritableView>(&target_)) planes = {*view};
    if (const auto* frame = std::get_if<WritableFrame>(&target_)) planes = frame->planes;
    for (const Output& plane : planes) {
        if (const auto* image = std::get_if<Image>(&plane.picture())) check_on_device(*image, context_.device);
        is_streamed |= std::holds_alternative<Consumer>(plane.picture());
        shapes.push_back(plane.shape());
    }
    detail::check_target(components, shapes);
}

void DecodeTask::load(Arrival arrival) {
    estimate();
    needs_slot = !tiled_;
    if (tiled_) return decode_tiled(context_, std::array{this});
    // Its tag tree nodes, its state, and its entry.
    constexpr double table_bytes_per_block = 48;
    request_->check_tables_fit(table_bytes_per_block, context_.device.state().budget());
    request_->plan_packets(context_.packet_plans);
    if (is_streamed || !fits_at_once()) {
        demand.weight = 1;
        request_->packets();
    } else if (arrival != Arrival::alone || !request_->is_all_wanted() || request_->file.source.memory().empty()) {
        load_pack();
        // The weight stays, so that pictures of one kind form groups of one size.
        if (demand.loan.bytes > 0) demand.device_bytes = demand_with(pack()).device_bytes;
        if (arrival == Arrival::single) pack_->prestage(context_.device.state());
    }
}

void DecodeTask::load_pack() {
    if (!pack_) pack_.emplace(request_->pack_of(area()));
}

bool DecodeTask::can_share_launches(const Task& other) const {
    return fits_at_once() && static_cast<const DecodeTask&>(other).fits_at_once();
}

DownloadRun DecodeTask::stored_run(std::size_t offset) {
    const StoredOutput& frame = *stored();
    const Rows rows = Rows::run(frame.layout.bytes(), offset);
    if (frame.sink == nullptr) return {rows, std::as_writable_bytes(frame.memory).data()};
    return {rows, nullptr, &sink_.emplace(*this, *frame.sink)};
}

DecodeResult DecodeTask::take_result() {
    DecodeResult result{std::move(outcome)};
    if (result.thrown) return result;
    if (request_) result.warnings = request_->warnings();
    result.host_image = std::move(host_image_);
    if (std::holds_alternative<NewPlanes>(target_)) {
        result.planes = std::move(images);
    } else if (!images.empty()) {
        result.image = std::move(images[0]);
    }
    return result;
}

}  // namespace pelwave::detail
