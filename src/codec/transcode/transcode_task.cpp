#include "codec/transcode/transcode_task.hpp"

#include "codec/stop_interval.hpp"
#include "codec/tile_transform.hpp"
#include "codec/transcode/kept_boxes.hpp"
#include "codec/transcode/recoded_parameters.hpp"
#include "codestream/assembled_file.hpp"

namespace pelwave::detail {

namespace {

double most_recoding_bytes(const DeviceState& device) {
    return static_cast<double>(
        std::min({device.budget() / 2, device.info().limits.allocation_bytes, std::uint64_t{1} << 30}));
}

/// Writing a large file takes long enough for a stop to come.
class StoppableSink final : public Sink {
public:
    StoppableSink(const Task& task, Sink& sink) : task_(task), sink_(sink) {}

    void write(ByteSpan bytes) override {
        task_.throw_if_cancelled();
        sink_.write(bytes);
    }

private:
    const Task& task_;
    Sink& sink_;
};

}  // namespace

RecodeSetup::RecodeSetup(std::shared_ptr<PacketPlan> old_packets, BlockCoder new_coder, const ParseLimits& limits)
    : packets(std::move(old_packets)),
      coder(new_coder),
      layout(recoded_parameters(packets->layout().parameters(), coder, warnings), limits),
      blocks{recoding_index_type(packets->layout().parameters()), {}} {
    const Layout& old = packets->layout();
    blocks.blocks.reserve(old.block_count());
    for (std::size_t tile = 0; tile < old.tiles().size(); ++tile) {
        const std::vector<ComponentParameters>& components = old.parameters().tile(tile).components;
        old.for_each_block(tile, {}, [&](std::uint32_t, std::size_t component, int band, const Rect& area) {
            const Placement own{area.x0, area.y0, 0, round_up(area.width(), 8)};
            QuantisedBlock& block = blocks.blocks.emplace_back(
                quantised_block(components[component], band, area, own, Direction::synthesis));
            block.half_steps = true;
            // The indices keep their shift, as the header keeps its RGN.
            block.roi_shift = 0;
            samples += static_cast<double>(area.width() * area.height());
        });
    }
    device_bytes = bytes_for(blocks.blocks);
}

double RecodeSetup::bytes_for(std::span<const QuantisedBlock> some) const {
    std::uint64_t bytes = 0;
    for (const QuantisedBlock& block : some) bytes += recoding_bytes(block, blocks.index_type, coder);
    return static_cast<double>(bytes);
}

TranscodeTask::TranscodeTask(TranscodeContext& context, const Source& source, Sink& sink,
                             const TranscodeOptions& options)
    : context_(context), source_(&source), sink_(&sink), options_(options) {}

TranscodeTask::TranscodeTask(TranscodeContext& context, TranscodeRequest request)
    : context_(context), reader_(std::move(request.reader)), sink_(request.sink), options_(context.options) {
    control = std::move(request.control);
}

Container TranscodeTask::container() const {
    return !options_.in_boxes ? Container::bare : options_.coder == BlockCoder::ht ? Container::jph : Container::jp2;
}

void TranscodeTask::estimate() {
    if (options_.coder == BlockCoder::mixed)
        fail(ErrorKind::argument, "a file is transcoded to HT or to Part 1, not to a mix");
    if (sink_ == nullptr) fail(ErrorKind::argument, "transcoding needs a sink");
    OpenFile& file =
        reader_ ? reader_->file() : own_file_.emplace(*source_, ReaderOptions{options_.partial, options_.limits});
    request_.emplace(file, Selection{.colours = Colours::components});
    outcome.warnings = check_container(file, container());
    const DeviceState& device = context_.device.state();
    // Those for reading, for recoding and for writing.
    constexpr double table_bytes_per_block = 150;
    request_->check_tables_fit(table_bytes_per_block, device.budget());
    request_->plan_packets(context_.packet_plans);
    throw_if_cancelled();
    const std::shared_ptr<PacketPlan>& packets = request_->packet_plan();
    setup_ = context_.setups.find_or_make(
        [&](const RecodeSetup& setup) { return setup.packets == packets && setup.coder == options_.coder; },
        [&] { return std::make_shared<RecodeSetup>(packets, options_.coder, file.options.limits); });
    constexpr double samples_per_core = 5e6;
    const double share = samples_between_stops(*this, device, samples_per_core) / std::max(setup_->samples, 1.0);
    round_bytes_ = std::min(most_recoding_bytes(device), share * std::max(setup_->device_bytes, 1.0));
    demand = Demand::of(setup_->samples, std::min(setup_->device_bytes, round_bytes_), device);
    demand.weight = std::max(demand.weight, setup_->device_bytes / round_bytes_);
}

void TranscodeTask::load(Arrival /*arrival*/) {
    estimate();
    throw_if_cancelled();
    request_->packets();
    if (setup_->device_bytes <= round_bytes_) pack_.emplace(request_->pack_of(request_->selection.area));
}

bool TranscodeTask::can_share_launches(const Task& other) const {
    const auto& task = static_cast<const TranscodeTask&>(other);
    return pack_ && task.pack_ && options_.coder == task.options_.coder &&
           setup_->blocks.index_type == task.setup_->blocks.index_type;
}

void TranscodeTask::write(const Source& block_bytes) {
    throw_if_cancelled();
    const Headers& headers = request_->headers;
    const bool has_plt =
        std::ranges::any_of(headers.tiles, [](const auto& tile) { return !tile.second.packet_lengths.empty(); });
    const bool stays_imf = is_imf_profile(headers.parameters.size.rsiz) && options_.coder == BlockCoder::ht;
    CodestreamWriter writer(setup_->layout, {.tlm = !headers.tlm.empty(),
                                             .plt = has_plt,
                                             .tile_parts = stays_imf ? TileParts::resolution : TileParts::tile});
    const Assembly& assembly = writer.write(recoded);
    const AssembledFile codestream(assembly, block_bytes);
    std::uint64_t bytes = codestream.size();
    for (const ByteRange& remark : headers.remarks) bytes += remark.size();
    StoppableSink sink(*this, *sink_);
    const auto write_codestream = [&] {
        const std::uint64_t main_header = assembly.pieces[0].length;
        copy_bytes(codestream, {0, main_header}, sink);
        for (const ByteRange& remark : headers.remarks) copy_bytes(request_->file.source, remark, sink);
        copy_bytes(codestream, {main_header, codestream.size()}, sink);
    };
    options_.in_boxes ? write_in_boxes(request_->file, container(), bytes, sink, write_codestream) : write_codestream();
}

RequestResult TranscodeTask::take_result() {
    if (has_failed()) return {{}, outcome.error, outcome.thrown};
    std::ranges::copy(setup_->warnings, std::back_inserter(outcome.warnings));
    std::ranges::copy(request_->warnings(), std::back_inserter(outcome.warnings));
    return std::move(outcome);
}

}  // namespace pelwave::detail
