#include "codec/encode/encode_task.hpp"

#include <cmath>

#include "codec/encode/coarser_steps.hpp"
#include "codec/encode/encode_colours.hpp"
#include "codec/encode/profiles.hpp"
#include "codec/ht/ht_coder.hpp"
#include "codec/tile_transform.hpp"
#include "codestream/boxes.hpp"
#include "codestream/delivery_rules.hpp"
#include "codestream/file_info.hpp"
#include "colour/colour_tags.hpp"
#include "image/frame.hpp"
#include "image/shape.hpp"
#include "image/staging/stored_frames.hpp"
#include "support/spill_file.hpp"

namespace pelwave::detail {

namespace {

void check_stored(const StoredInput& stored) {
    if (stored.source == nullptr) return check_frame(stored.layout, stored.memory.size());
    validate(stored.layout);
    const std::uint64_t size = stored.source->size();
    if (stored.offset <= size && stored.layout.bytes() <= size - stored.offset) return;
    fail(ErrorKind::cut_short, "cut short: a frame of {} needs {} bytes from byte {} on, and the source has {} in all",
         to_string(stored.layout), stored.layout.bytes(), stored.offset, size);
}

/// The kernels reach the three components of a colour transform at even steps.
void check_colour_planes(const std::vector<Shape>& shapes) {
    if (shapes[0].components() >= 3 || (shapes.size() >= 3 && shapes[1] == shapes[0] && shapes[2] == shapes[0])) return;
    fail(ErrorKind::argument,
         "a colour transform needs its three components in one plane or in one each; or turn it off");
}

std::vector<std::string> rules_broken_by(const Parameters& parameters, const EncodeOptions& options) {
    if (profile_of(options).standard == Profile::Standard::none) return {};
    Headers headers;
    headers.parameters = parameters;
    FileInfo file = file_info(MemorySource({}), {options.container, {}}, headers);
    file.tlm = options.tlm;
    file.plt = options.plt;
    file.tile_parts = parameters.size.components.size() * std::max<std::size_t>(parameters.defaults.volumes.size(), 1);
    return check_profile(file, options.fps, true).broken_rules;
}

Demand demand_of(const Parameters& parameters, const EncodeOptions& options, const RateTarget& target, double samples,
                 double picture_bytes, const DeviceState& device) {
    const bool is_ht = options.coder == BlockCoder::ht, lossless = is_lossless(options);
    const ComponentParameters& first = parameters.defaults.components[0];
    const SampleType index_type = index_type_for(parameters, Direction::analysis);
    const auto index_bytes = static_cast<double>(size_of(index_type));
    const double chosen_indices = target.searches_step(parameters) ? index_bytes : 0;
    const double transform_bytes = samples * (transform_bytes_per_sample(index_type, first.coding) + chosen_indices);
    // By sample. Part 1 has room for the symbols of a photograph.
    const double scratch = is_ht ? ht_encoder_bytes_per_sample(device, first) : index_bytes * (lossless ? 3.5 : 1.6);
    const double bytes = picture_bytes + transform_bytes + samples * (scratch + index_bytes / (lossless ? 4 : 10));
    // Lossless Part 1 has about four symbols for each sample, so half as many samples fill the device. Lossy HT needs
    // more, as its kernels take less time than the driver does to launch them.
    const double work = is_ht ? (lossless ? 1 : 2.0 / 3) : (lossless ? 2 : 1);
    if (target.psnr) {
        Demand alone = Demand::of(samples, bytes, device);
        alone.weight = 1;
        return alone;
    }
    if (target.takes_all(parameters) || target.searches_step(parameters))
        return Demand::of(work * samples, bytes, device, Loan::of(transform_bytes, options.coder));
    // One thread cuts the passes of a whole group, so groups are smaller, and they keep their indices meanwhile.
    constexpr double work_with_cutting = 4;
    return Demand::of(work_with_cutting * samples, bytes, device);
}

}  // namespace

EncodeSetup::EncodeSetup(SourceKind picture, EncodeOptions options, const DeviceState& device)
    : kind(std::move(picture)) {
    options.fps = kind.fps;
    const ColourSpace space = kind.colour_space;
    double samples = 0;
    for (const Shape& shape : kind.shapes) samples += static_cast<double>(shape.extent.pixels()) * shape.components();
    double bytes = samples * static_cast<double>(size_of(kind.shapes[0].format.type()));
    if (kind.cinema) {
        const auto differs = [&](const Shape& shape) { return shape.format.bits() != kind.shapes[0].format.bits(); };
        if (kind.extent || std::ranges::any_of(kind.shapes, differs))
            fail(ErrorKind::argument, "cinema needs planes of one depth, and the first at the picture's size");
        const Shape& frame =
            conversion.emplace(*kind.cinema, kind.shapes, kind.subsampling, profile_of(options).picture.largest.value())
                .shape();
        parameters = parameters_for(frame, options, space);
        samples = static_cast<double>(frame.extent.pixels()) * frame.components();
        bytes += static_cast<double>(frame.packed_bytes() + conversion->scratch_bytes());
    } else {
        parameters = parameters_for(kind.shapes, kind.subsampling, options, space, kind.extent);
        if (parameters.defaults.colour_transform) check_colour_planes(kind.shapes);
    }
    target = target_for(parameters, options, space, kind.is_video);
    demand = demand_of(parameters, options, target, samples, bytes, device);
    // A slot has memory for one converted frame.
    if (conversion) demand.weight = 1;
    demand_in_place = conversion ? demand : demand_of(parameters, options, target, samples, 0, device);
    broken_rules = rules_broken_by(
        target.searches_step(parameters) ? CoarserSteps(parameters, target, {1}).signalled() : parameters, options);
}

EncodeTask::EncodeTask(EncodeContext& context, EncodeRequest request)
    : context_(context),
      writing_{context.options.container,   context.options.tlm,        context.options.plt,
               std::move(request.metadata), std::move(request.comment), context.options.tile_parts,
               context.options.comments,    context.options.xml},
      sink_(request.sink) {
    control = std::move(request.control);
    is_streamed = request.in_strips;
    if (context.options.resolution) writing_.metadata.resolution = context.options.resolution;
    if (auto* image = std::get_if<Image>(&request.source)) frame_.planes.emplace_back(std::move(*image));
    if (const auto* view = std::get_if<HostView>(&request.source)) frame_.planes.emplace_back(*view);
    if (const auto* lazy = std::get_if<Expression>(&request.source)) frame_.planes.emplace_back(*lazy);
    if (auto* frame = std::get_if<Frame>(&request.source)) frame_ = std::move(*frame);
    if (const auto* stored = std::get_if<StoredInput>(&request.source)) stored_ = *stored;
}

EncodeTask::EncodeTask(EncodeContext& context, SourceImage::Part rows, EncodeRequest rest)
    : EncodeTask(context, std::move(rest)) {
    rows_ = std::move(rows);
    is_streamed = true;
}

void EncodeTask::estimate() {
    std::vector<Shape> shapes;
    bool is_ycbcr = false;
    int components = 0;
    if (rows_) {
        check_shape(shapes.emplace_back(rows_->shape));
        components = rows_->shape.components();
        frame_.subsampling = {{1, 1}};
    } else if (stored_) {
        check_stored(*stored_);
        frame_.subsampling.clear();
        for (const Patch& plane : frame_patches(stored_->layout, nullptr, 0)) {
            frame_.subsampling.push_back(stored_->layout.spacing_of(static_cast<int>(shapes.size())));
            shapes.push_back(plane.shape);
        }
        components = stored_->layout.components;
        is_ycbcr = stored_->layout.is_ycbcr;
    } else {
        frame_.subsampling = checked_subsampling(frame_, context_.device, context_.options.origin);
        for (const Input& plane : frame_.planes) {
            is_ycbcr |= components < 3 && frame_.subsampling[shapes.size()] != frame_.subsampling[0];
            components += shapes.emplace_back(plane.shape()).components();
            is_streamed |= std::holds_alternative<Producer>(plane.picture());
        }
        is_ycbcr &= components >= 3;
    }
    const bool is_subsampled = frame_.subsampling.size() > 1 && frame_.subsampling[1] != frame_.subsampling[0];
    if (!setup_) {
        const EncodeOptions& options = context_.options;
        const bool is_video = writing_.comment.starts_with(video_comment_start);
        const std::optional<double> fps = options.fps || !is_video ? options.fps : tagged_ratio(writing_.comment, 'F');
        auto cinema =
            settle_colours(writing_, options, {components, is_ycbcr, is_subsampled, shapes[0].format}, warnings_);
        const SourceKind kind{
            std::move(shapes), frame_.subsampling, writing_.metadata.colour_space, std::move(cinema), fps,
            is_video || fps,   frame_.extent};
        setup_ = context_.setups.find_or_make(
            [&](const EncodeSetup& setup) { return setup.kind == kind; },
            [&] { return std::make_shared<EncodeSetup>(kind, options, context_.device.state()); });
    }
    if (is_cinema_profile(setup_->parameters.size.rsiz) && setup_->target.bytes >= 2 * least_cinema_bytes)
        writing_.least_bytes = least_cinema_bytes;
    const bool is_image = frame_.planes.size() == 1 && std::holds_alternative<Image>(frame_.planes[0].picture());
    demand = is_image ? setup_->demand_in_place : setup_->demand;
    // The block coder's pool takes up to twice a file's bytes, and the gathered file takes them again.
    const std::uint64_t held = std::min(3 * setup_->recent_file_bytes, context_.device.state().budget());
    demand.device_bytes += held - std::min(held, setup_->demand_in_place.device_bytes);
}

void EncodeTask::load(Arrival /*arrival*/) {
    estimate();
    if (!stored_) return;
    if (stored_->source != nullptr && !stored_->source->is_local() && !is_streamed) {
        fetched_.resize(stored_->layout.bytes());
        stored_->source->read(stored_->offset, fetched_);
        stored_ = StoredInput{stored_->layout, fetched_};
    }
    if (stored_->source == nullptr) stored_ = StoredInput{stored_->layout, {}, &memory_.emplace(stored_->memory)};
}

bool EncodeTask::can_share_launches(const Task& other) const {
    const auto& task = static_cast<const EncodeTask&>(other);
    return setup_ == task.setup_ && passes_through() == task.passes_through();
}

UploadRun EncodeTask::stored_run(std::size_t offset) const {
    const Rows rows = Rows::run(stored_->layout.bytes(), offset);
    const std::span memory = std::as_bytes(stored_->source->memory());
    if (memory.empty()) return {rows, nullptr, stored_->source, stored_->offset};
    return {rows, memory.data() + stored_->offset};
}

SourceImage EncodeTask::source_image() const {
    if (!setup_->conversion) return given_image();
    if (!converted_) converted_ = setup_->conversion->in_bands(context_.device, given_image());
    return SourceImage::of({converted_->view()}, {{1, 1}});
}

SourceImage EncodeTask::given_image() const {
    if (rows_) return {{*rows_}};
    if (stored_) return SourceImage::of(*stored_->source, stored_->offset, stored_->layout);
    return SourceImage::of(frame_.planes, frame_.subsampling);
}

void EncodeTask::make_report(std::uint64_t bytes, std::optional<double> psnr) {
    const EncodeOptions& options = context_.options;
    const ImageSize& size = setup_->parameters.size;
    setup_->recent_file_bytes = bytes;
    EncodeReport& report = file_.report = {bytes, psnr, box_warnings(size, options.container, writing_.metadata)};
    if (setup_->target.bytes != no_cap) report.cap = setup_->target.bytes;
    if (bytes > setup_->target.bytes)
        report.warnings.push_back(
            fmt::format("the file has {} bytes, since its headers do not fit in {}", bytes, setup_->target.bytes));
    std::ranges::copy(warnings_, std::back_inserter(report.warnings));
    std::ranges::copy(setup_->broken_rules, std::back_inserter(report.warnings));
    if (is_cinema_profile(size.rsiz))
        std::ranges::move(cinema_size_faults(bytes, setup_->kind.fps), std::back_inserter(report.warnings));
    if (psnr && psnr < options.psnr) report.warnings.push_back(fmt::format("the PSNR reaches only {:.2f} dB", *psnr));
    if (!is_lossless(options))
        std::ranges::move(lossy_warnings(writing_.metadata), std::back_inserter(report.warnings));
    if (size.components[0].is_float() && options.coder == BlockCoder::mq) {
        report.warnings.emplace_back("floats need Part 2's NLT, which most readers of Part 1 ignore; prefer .jph");
    }
}

void EncodeTask::verify(const Source& file) {
    std::optional<double>& psnr = file_.report.psnr;
    if (!context_.options.verify || psnr) return;
    psnr = source_image().psnr_of(context_.device, file);
    if (is_lossless(context_.options) && std::isfinite(*psnr)) {
        fail(ErrorKind::corrupt, "verifying failed: the lossless file does not decode to the picture's samples");
    }
}

void EncodeTask::keep_in_memory(PinnedMemory file, std::optional<double> psnr) {
    file_ = {std::move(file)};
    is_in_memory_ = true;
    make_report(file_.size(), psnr);
}

void EncodeTask::keep_on_device(Buffer buffer, ByteRange range, std::optional<double> psnr) {
    undelivered_ = std::move(buffer);
    undelivered_range_ = range;
    make_report(range.size(), psnr);
}

void EncodeTask::write_now(const Source& file, std::optional<double> psnr) {
    make_report(file.size(), psnr);
    verify(file);
    if (sink_ != nullptr) return copy_bytes(file, {0, file.size()}, guarded_sink_.emplace(*this, *sink_));
    file_ = {context_.device.state().allocate_pinned(file.size()), file_.report};
    file.read(0, file_.bytes());
}

void EncodeTask::deliver(StagedDownloads& downloads) {
    if (undelivered_) {
        const Rows rows = Rows::run(undelivered_range_.size(), undelivered_range_.begin);
        downloads.add(std::move(undelivered_), {{rows, nullptr, &guarded_sink_.emplace(*this, *sink_)}});
    }
    if (!is_in_memory_) return;
    guard([&] {
        verify(MemorySource(file_.bytes()));
        if (sink_ == nullptr) return;
        sink_->write(file_.bytes());
        file_ = {{}, file_.report};
    });
}

EncodeResult EncodeTask::take_result() {
    EncodeResult result{std::move(outcome)};
    if (result.thrown) return result;
    result.warnings = file_.report.warnings;
    result.codestream = std::move(file_);
    return result;
}

}  // namespace pelwave::detail
