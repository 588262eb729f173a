#include <pelwave/decoder.hpp>

#include "codec/decode/decoder_slot.hpp"
#include "codec/decode/output_shapes.hpp"
#include "codec/decode/window_cluster.hpp"
#include "codec/tiled/tiled_decode.hpp"
#include "codestream/tile_container.hpp"

namespace pelwave {

using namespace detail;

Selection selection_of(const DecodeOptions& options) {
    return {options.planar,     options.reduce,        options.region,      options.layers,      options.colours,
            options.components, options.output_colour, options.output_bits, options.output_ycbcr};
}

void validate(const DecodeOptions& options) {
    check_selection(selection_of(options));
}

FileInfo decoded_info(const Source& source, const DecodeOptions& options) {
    validate(options);
    if (may_be_tile_container(source))
        return Reader(borrowed(source), {options.partial, options.limits}).info(selection_of(options));
    OpenFile file(source, {options.partial, options.limits});
    return OpenRequest(file, selection_of(options)).info();
}

Shape decoded_shape(const FileInfo& file, bool planar) {
    return common_shape(file.channels, planar);
}

FrameLayout decoded_layout(const FileInfo& file) {
    FrameLayout layout = planes_of(file.channels);
    layout.is_ycbcr |= file.metadata.colour_space == ColourSpace::sycc && layout.components >= 3;
    return layout;
}

struct Decoder::State final : Engine {
    State(const Device& device, const DecodeOptions& options)
        : context{device, options}, scheduler(scheduler_for(*this, device.state(), options.frames_in_flight)) {
        context.scheduler = &scheduler;
    }

    std::unique_ptr<Slot> make_slot() override { return std::make_unique<DecoderSlot>(context.device, false); }

    void deliver(Tasks tasks) override {
        StagedDownloads downloads(context.device.state(), "download pixels");
        for (Task* task : tasks) {
            for (DecodeTask* output : static_cast<DecodeTask*>(task)->outputs())
                downloads.add(std::move(output->undelivered), output->downloads);
        }
        downloads.finish();
    }

    /// For the calls that throw, and pass warnings to `on_warning`.
    DecodeResult reported(DecodeTask& task) const {
        DecodeResult result = task.take_result();
        result.throw_if_failed();
        report(result.warnings);
        return result;
    }

    void report(const std::vector<std::string>& warnings) const {
        if (context.options.on_warning) std::ranges::for_each(warnings, std::cref(context.options.on_warning));
    }

    DecodeResult decode(const Source& source, DecodeTarget target, const StripConsumer* strips = nullptr,
                        const Control& control = {}) {
        DecodeTask task(context, source, std::move(target));
        task.strips = strips;
        task.control = control;
        scheduler.run(task);
        return reported(task);
    }

    /// `take(index, result)` gets each good result.
    template <typename TargetOf, typename Take>
    void decode_batch(std::span<const ByteSpan> files, TargetOf target_of, Take take) {
        const Control none;
        BatchProgress progress(none, files.size());
        FirstFailure failure;
        std::vector<std::vector<std::string>> warnings(files.size());
        run_tasks(
            scheduler, files.size(), progress,
            [&](std::size_t index) { return std::make_unique<DecodeTask>(context, files[index], target_of(index)); },
            [&](std::size_t index, DecodeTask& task) {
                if (!failure.note(index, task)) return 1;
                DecodeResult result = task.take_result();
                warnings[index] = std::move(result.warnings);
                take(index, std::move(result));
                return 1;
            });
        for (const std::vector<std::string>& lines : warnings) report(lines);
        failure.throw_if_any();
    }

    template <typename Picture>
    void decode_batch(std::span<const ByteSpan> files, std::span<const Picture> targets) {
        if (files.size() != targets.size()) {
            fail(ErrorKind::argument, "a batch of {} files needs as many targets, not {}", files.size(),
                 targets.size());
        }
        decode_batch(
            files, [&](std::size_t index) { return targets[index]; }, [](std::size_t, const DecodeResult&) {});
    }

    /// Those of a batch's requests that are for tiled pictures go together, so that they share tiles.
    void run_tiled(std::span<const DecodeRequest> requests, std::span<DecodeResult> results, BatchProgress& progress) {
        std::deque<DecodeTask> owned;
        std::vector<DecodeTask*> tasks;
        std::vector<std::size_t> indices;
        for (std::size_t index = 0; index < requests.size(); ++index) {
            if (requests[index].reader.tiles() == nullptr) continue;
            tasks.emplace_back(&owned.emplace_back(context, requests[index]))->batch_stop = progress.stop();
            indices.push_back(index);
        }
        if (tasks.empty()) return;
        decode_tiled(context, tasks);
        for (std::size_t own = 0; own < tasks.size(); ++own) {
            tasks[own]->guard([&] { tasks[own]->report_progress(1); });
            results[indices[own]] = tasks[own]->take_result();
        }
        progress.add(tasks.size());
    }

    std::future<void> submit(ByteSpan bytes, DecodeTarget target) {
        return submit_task<DecodeTask>(
            scheduler, [this](DecodeTask& task) { reported(task); }, context, bytes, std::move(target));
    }

    template <typename File>
    std::future<std::vector<std::string>> submit_stored(const File& file, const StoredOutput& frame) {
        const auto warnings_of = [](DecodeTask& task) {
            task.outcome.throw_if_failed();
            return task.take_result().warnings;
        };
        return submit_task<DecodeTask>(scheduler, warnings_of, context, file, frame);
    }

    DecodeContext context;
    Scheduler scheduler;
};

Decoder::Decoder(const Device& device, const DecodeOptions& options) {
    validate(options);
    state_ = std::make_unique<State>(device, options);
}

Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

const Device& Decoder::device() const {
    return state_->context.device;
}

const DecodeOptions& Decoder::options() const {
    return state_->context.options;
}

DecodeResult Decoder::run(const DecodeRequest& request) {
    DecodeTask task(state_->context, request);
    state_->scheduler.run(task);
    return task.take_result();
}

std::vector<DecodeResult> Decoder::run_batch(std::span<const DecodeRequest> requests, const Control& control) {
    DecodeContext& context = state_->context;
    const std::vector<RequestCluster> clusters = cluster_requests(requests, context);
    std::vector<DecodeResult> results(requests.size());
    const auto make = [&](std::size_t index) -> std::unique_ptr<DecodeTask> {
        const RequestCluster& cluster = clusters[index];
        if (cluster.members.size() > 1) return std::make_unique<ClusterTask>(context, requests, cluster);
        return std::make_unique<DecodeTask>(context, requests[cluster.members[0]]);
    };
    const auto take = [&](std::size_t index, DecodeTask& task) {
        const std::vector<std::size_t>& members = clusters[index].members;
        if (members.size() == 1) {
            results[members[0]] = task.take_result();
        } else {
            std::vector<DecodeResult> own = static_cast<ClusterTask&>(task).take_results(state_->scheduler);
            for (std::size_t member = 0; member < own.size(); ++member)
                results[members[member]] = std::move(own[member]);
        }
        return members.size();
    };
    BatchProgress progress(control, requests.size());
    run_tasks(state_->scheduler, clusters.size(), progress, make, take);
    state_->run_tiled(requests, results, progress);
    return results;
}

std::vector<DecodeResult> Decoder::run_batch(std::size_t count,
                                             const std::function<DecodeRequest(std::size_t)>& request_for,
                                             const Control& control) {
    std::vector<DecodeResult> results(count);
    const auto make = [&](std::size_t index) {
        try {
            return std::make_unique<DecodeTask>(state_->context, request_for(index));
        } catch (const Error& error) {
            // An empty file keeps its place.
            results[index] = {{{}, error, std::current_exception()}};
            return std::make_unique<DecodeTask>(state_->context, ByteSpan(), NewImage());
        }
    };
    BatchProgress progress(control, count);
    run_tasks(state_->scheduler, count, progress, make, [&](std::size_t index, DecodeTask& task) {
        if (!results[index].thrown) results[index] = task.take_result();
        return 1;
    });
    return results;
}

std::future<DecodeResult> Decoder::submit(DecodeRequest request) {
    return submit_task<DecodeTask>(
        state_->scheduler, [](DecodeTask& task) { return task.take_result(); }, state_->context, std::move(request));
}

Image Decoder::decode(ByteSpan bytes) {
    return decode(MemorySource(bytes));
}

Image Decoder::decode(const Source& source) {
    return state_->decode(source, NewImage()).image.value();
}

void Decoder::decode(ByteSpan bytes, const Image& target) {
    decode(MemorySource(bytes), target);
}

void Decoder::decode(const Source& source, const Image& target) {
    state_->decode(source, target);
}

void Decoder::decode(ByteSpan bytes, const WritableView& target) {
    decode(MemorySource(bytes), target);
}

void Decoder::decode(const Source& source, const WritableView& target) {
    state_->decode(source, target);
}

std::vector<Image> Decoder::decode_components(const Source& source) {
    return state_->decode(source, NewPlanes()).planes;
}

void Decoder::decode_strips(const Source& source, const StripConsumer& consume) {
    decode_strips(source, consume, {});
}

void Decoder::decode_strips(const Source& source, const StripConsumer& consume, const Control& control) {
    state_->decode(source, NewImage(), &consume, control);
}

void Decoder::decode_strips(const Reader& reader, const StripConsumer& consume, const Control& control) {
    DecodeTask task(state_->context, DecodeRequest{.reader = reader, .control = control});
    task.strips = &consume;
    state_->scheduler.run(task);
    state_->reported(task);
}

std::vector<Image> Decoder::decode_batch(std::span<const ByteSpan> files) {
    std::vector<std::optional<Image>> made(files.size());
    state_->decode_batch(
        files, [](std::size_t) { return NewImage(); },
        [&](std::size_t index, DecodeResult result) { made[index] = std::move(result.image); });
    std::vector<Image> images;
    images.reserve(made.size());
    for (std::optional<Image>& image : made) images.push_back(std::move(image).value());
    return images;
}

void Decoder::decode_batch(std::span<const ByteSpan> files, std::span<const Image> targets) {
    state_->decode_batch(files, targets);
}

void Decoder::decode_batch(std::span<const ByteSpan> files, std::span<const WritableView> targets) {
    state_->decode_batch(files, targets);
}

std::future<Image> Decoder::submit(ByteSpan bytes) {
    const auto image_of = [&state = *state_](DecodeTask& task) { return state.reported(task).image.value(); };
    return submit_task<DecodeTask>(state_->scheduler, image_of, state_->context, bytes, NewImage());
}

std::future<void> Decoder::submit(ByteSpan bytes, const Image& target) {
    return state_->submit(bytes, target);
}

std::future<void> Decoder::submit(ByteSpan bytes, const WritableView& target) {
    return state_->submit(bytes, target);
}

std::future<std::vector<std::string>> Decoder::submit(ByteSpan bytes, std::span<std::uint8_t> frame,
                                                      const FrameLayout& layout) {
    return state_->submit_stored(bytes, {layout, frame});
}

std::future<std::vector<std::string>> Decoder::submit(const Source& source, std::span<std::uint8_t> frame,
                                                      const FrameLayout& layout) {
    return state_->submit_stored(source, {layout, frame});
}

std::vector<StageTime> Decoder::profile(ByteSpan bytes) {
    DecoderSlot slot(state_->context.device, true);
    return profile_stages(slot.queue(), [&] {
        DecodeTask task(state_->context, bytes, NewImage());
        slot.queue().on_host("read headers (host)", [&] { task.load(Arrival::alone); });
        if (!task.needs_slot) fail(ErrorKind::unsupported, "a tiled picture has no stages of its own");
        LoneGroup group(task);
        slot.run(group);
    });
}

}  // namespace pelwave
