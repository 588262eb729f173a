#include "files/encode_frame.hpp"

#include <pelwave/frame_file.hpp>

namespace pelwave::detail::files {

namespace {

/// A raw codestream cannot tell YCbCr of full size from RGB, but the tags can.
std::string comment_for(const ClipFrame& frame, Ratio rate) {
    VideoTags tags = frame.tags;
    if (rate.is_known()) tags.rate = rate;
    if (frame.layout && frame.layout->is_ycbcr && tags.chroma.empty())
        tags.chroma = y4m_chroma(*frame.layout).value_or("");
    return video_comment(tags);
}

/// The work on a whole picture takes several times its bytes on the device, and twice on the host.
bool is_held_whole(std::uint64_t bytes, const EncodeSettings& settings) {
    constexpr std::uint64_t most_bytes = 320 << 20;
    return bytes <= most_bytes && (settings.memory_budget == 0 || bytes <= settings.memory_budget / 4);
}

FrameResult requested(EncodeRequest request, std::shared_ptr<const void> input, std::uint64_t bytes,
                      std::string picture, std::vector<std::string> input_warnings) {
    return {.files = {{}},
            .picture = std::move(picture),
            .input_warnings = std::move(input_warnings),
            .request = std::move(request),
            .input = std::move(input),
            .work_bytes = bytes};
}

FrameResult encode_stored(const ClipFrame& frame, const StoredFrame& stored, Worker& worker,
                          const EncodeSettings& settings, const std::string& comment) {
    const FrameLayout& layout = stored.layout;
    const std::shared_ptr<const Source> bytes = worker.preloaded(frame.bytes);
    EncodeRequest request{StoredInput{layout, {}, bytes.get(), stored.offset}, stored.metadata, comment};
    if (is_held_whole(layout.bytes(), settings))
        return requested(std::move(request), bytes, layout.bytes(), to_string(layout), stored.warnings);
    FrameResult result{.files = {{}}, .picture = to_string(layout), .input_warnings = stored.warnings, .input = bytes};
    request.in_strips = true;
    request.control.stop = worker.stop();
    result.stream = [request, &worker](FrameResult& made, const std::vector<Sink*>& sinks) mutable {
        request.sink = sinks[0];
        const EncodeResult encoded = worker.context().encoder.run(request);
        encoded.throw_if_failed();
        add_report(made, encoded.codestream.report);
    };
    return result;
}

FrameResult encode_picture(const ClipFrame& frame, Worker& worker, const EncodeSettings& settings,
                           const std::string& comment) {
    const std::unique_ptr<PictureReader> reader = open_picture(*frame.bytes, frame.page);
    const Shape shape = reader->shape();
    if (is_held_whole(shape.packed_bytes(), settings)) {
        const auto pixels = std::make_shared<HostImage>(shape);
        reader->read_rows(pixels->view());
        return requested({pixels->view(), reader->metadata(), comment}, pixels, shape.packed_bytes(), to_string(shape),
                         reader->warnings());
    }
    FrameResult result{.files = {{}}, .picture = to_string(shape)};
    result.stream = [frame, shape, comment, metadata = reader->metadata(), &worker](FrameResult& made,
                                                                                    const std::vector<Sink*>& sinks) {
        std::unique_ptr<PictureReader> again;
        const auto read = [&](std::size_t top, const WritableView& rows) {
            // The sink is where a stop request is heard of, and its first bytes come late.
            sinks[0]->write({});
            if (top == 0) again = open_picture(*frame.bytes, frame.page);
            if (again->shape() != shape) throw Error(ErrorKind::corrupt, "the file changed while it was being read");
            again->read_rows(rows);
            made.input_warnings = again->warnings();
        };
        add_report(made, worker.context().encoder.encode(shape, read, *sinks[0], metadata, comment));
    };
    return result;
}

}  // namespace

FrameResult encode_frame(const EncodeSettings& settings, const ClipFrame& frame, Worker& worker) {
    const std::string comment = comment_for(frame, settings.rate);
    if (frame.layout) return encode_stored(frame, {*frame.layout}, worker, settings, comment);
    std::optional<StoredFrame> stored = find_stored_frame(*frame.bytes);
    if (!stored) stored = find_stored_tiff(*frame.bytes, frame.page);
    if (stored && is_held_whole(stored->layout.bytes(), settings))
        return encode_stored(frame, *stored, worker, settings, comment);
    return encode_picture(frame, worker, settings, comment);
}

}  // namespace pelwave::detail::files
