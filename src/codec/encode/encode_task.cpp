#include "codec/encode/encode_task.hpp"

#include <cmath>

#include "codec/encode/encode_colours.hpp"
#include "codec/tile_transform.hpp"
#include "codestream/boxes.hpp"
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

}  // namespace

EncodeTask::EncodeTask(EncodeContext& context, EncodeRequest request)
    : context_(context),
      writing_{context.options.container,   context.options.tlm,        context.options.plt,
               std::move(request.metadata), std::move(request.comment), context.options.tile_parts},
      sink_(request.sink) {
    control = std::move(request.control);
    is_streamed = request.in_strips;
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
        frame_.subsampling = checked_subsampling(frame_, context_.device);
        for (const Input& plane : frame_.planes) {
            is_ycbcr |= components < 3 && frame_.subsampling[shapes.size()] != Extent{1, 1};
            components += shapes.emplace_back(plane.shape()).components();
            is_streamed |= std::holds_alternative<Producer>(plane.picture());
        }
        is_ycbcr &= components >= 3;
    }
    const bool is_subsampled = frame_.subsampling.size() > 1 && frame_.subsampling[1] != frame_.subsampling[0];
    if (!setup_) settle_colours(writing_, context_.options, {components, is_ycbcr, is_subsampled});
    const ColourSpace space = writing_.metadata.colour_space;
    setup_ = context_.setups.find_or_make(
        [&](const EncodeSetup& setup) {
            return setup.shapes == shapes && setup.subsampling == frame_.subsampling && setup.colour_space == space;
        },
        [&] { return make_setup(shapes); });
    demand = setup_->demand;
}

std::shared_ptr<const EncodeSetup> EncodeTask::make_setup(std::vector<Shape> shapes) const {
    const ColourSpace space = writing_.metadata.colour_space;
    Parameters parameters = parameters_for(shapes, frame_.subsampling, context_.options, space);
    if (parameters.defaults.colour_transform) check_colour_planes(shapes);
    RateTarget target = target_for(parameters.size, context_.options);
    double samples = 0;
    for (const Shape& shape : shapes) samples += static_cast<double>(shape.extent.pixels()) * shape.components();
    // The sample, its index, and a block coder's scratch and bytes.
    const std::size_t sample_bytes =
        size_of(shapes[0].format.type()) + 3 * size_of(index_type_for(parameters, Direction::analysis));
    Demand own = Demand::of(samples, samples * static_cast<double>(sample_bytes), context_.device.state());
    // Rate control takes one picture at a time.
    if (!target.takes_all(parameters)) own.weight = 1;
    return std::make_shared<EncodeSetup>(
        EncodeSetup{std::move(shapes), frame_.subsampling, space, std::move(parameters), std::move(target), own});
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
    if (rows_) return {{*rows_}};
    if (stored_) return SourceImage::of(*stored_->source, stored_->offset, stored_->layout);
    return SourceImage::of(frame_.planes, frame_.subsampling);
}

void EncodeTask::make_report(std::uint64_t bytes, std::optional<double> psnr) {
    const EncodeOptions& options = context_.options;
    const ImageSize& size = setup_->parameters.size;
    EncodeReport& report = file_.report = {bytes, psnr, box_warnings(size, options.container, writing_.metadata)};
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
