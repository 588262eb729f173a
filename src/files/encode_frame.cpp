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

void add_report(FrameResult& result, const EncodeReport& report) {
    result.coded_bytes = report.bytes;
    result.output_warnings = report.warnings;
    result.psnr = report.psnr;
}

FrameResult result_of(const Codestream& coded, std::string picture, std::vector<std::string> input_warnings) {
    FrameResult result{.files = {{"", coded.bytes()}},
                       .picture = std::move(picture),
                       .input_warnings = std::move(input_warnings),
                       .memory = coded};
    add_report(result, coded.report);
    return result;
}

/// `read` may add to the result's warnings.
FrameResult streamed_result(Encoder& encoder, const Shape& shape, const Metadata& metadata, const std::string& comment,
                            const std::function<void(FrameResult&, std::size_t, const WritableView&)>& read) {
    FrameResult result{.files = {{}}, .picture = to_string(shape)};
    result.stream = [=, &encoder](FrameResult& made, const std::vector<Sink*>& sinks) {
        const auto read_rows = [&](std::size_t top, const WritableView& rows) {
            // The sink is where a stop request is heard of, and its first bytes come late.
            sinks[0]->write({});
            read(made, top, rows);
        };
        add_report(made, encoder.encode(shape, read_rows, *sinks[0], metadata, comment));
    };
    return result;
}

FrameResult encode_stored(const ClipFrame& frame, const StoredFrame& stored, Worker& worker,
                          const std::string& comment) {
    const ByteSpan samples = worker.fetch(*frame.bytes, stored.offset, stored.layout.bytes());
    return result_of(worker.context().encoder.submit(samples, stored.layout, comment).get(), to_string(stored.layout),
                     stored.warnings);
}

FrameResult encode_samples(const ClipFrame& frame, const FrameLayout& layout, Worker& worker,
                           const EncodeSettings& settings, const std::string& comment) {
    if (layout.is_subsampled() || is_held_whole(layout.bytes(), settings)) {
        return encode_stored(frame, {layout}, worker, comment);
    }
    const auto read = [bytes = frame.bytes, layout](FrameResult&, std::size_t top, const WritableView& rows) {
        row_reader(*bytes, layout)(top, rows);
    };
    const Metadata metadata{.colour_space = layout.is_ycbcr ? ColourSpace::sycc : ColourSpace::unknown};
    return streamed_result(worker.context().encoder, frame_shape(layout), metadata, comment, read);
}

FrameResult encode_picture(const ClipFrame& frame, Worker& worker, const EncodeSettings& settings,
                           const std::string& comment) {
    std::shared_ptr<PictureReader> reader = open_picture(*frame.bytes, frame.page);
    const Shape shape = reader->shape();
    if (is_held_whole(shape.packed_bytes(), settings)) {
        const HostImage pixels(shape);
        reader->read_rows(pixels.view());
        return result_of(worker.context().encoder.submit(pixels.view(), reader->metadata(), comment).get(),
                         to_string(shape), reader->warnings());
    }
    const Metadata metadata = reader->metadata();
    const auto read = [frame, shape, reader = std::move(reader)](FrameResult& result, std::size_t top,
                                                                 const WritableView& rows) mutable {
        if (top == 0) reader = open_picture(*frame.bytes, frame.page);
        if (reader->shape() != shape) throw Error(ErrorKind::corrupt, "the file changed while it was being read");
        reader->read_rows(rows);
        result.input_warnings = reader->warnings();
    };
    return streamed_result(worker.context().encoder, shape, metadata, comment, read);
}

}  // namespace

FrameResult encode_frame(const EncodeSettings& settings, const ClipFrame& frame, Worker& worker) {
    const std::string comment = comment_for(frame, settings.rate);
    if (frame.layout) return encode_samples(frame, *frame.layout, worker, settings, comment);
    const std::optional<StoredFrame> stored = find_stored_frame(*frame.bytes);
    if (stored && is_held_whole(stored->layout.bytes(), settings))
        return encode_stored(frame, *stored, worker, comment);
    return encode_picture(frame, worker, settings, comment);
}

}  // namespace pelwave::detail::files
