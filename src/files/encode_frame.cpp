#include "files/encode_frame.hpp"
#include "files/converted_metadata.hpp"
#include "io/dpx_original.hpp"
#include "io/formats.hpp"
#include "support/exr_header.hpp"

#include <pelwave/exr.hpp>
#include <pelwave/frame_file.hpp>
#include <pelwave/georeferencing.hpp>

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
    worker.expect(encoding_cost(static_cast<double>(layout.bytes()), settings.coder));
    const std::shared_ptr<const Source> bytes = worker.for_upload(frame.bytes);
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

FrameResult encode_picture(const InputFrame& frame, Worker& worker, const EncodeSettings& settings,
                           const std::string& comment) {
    const auto open = [frame, options = settings.reading] { return open_picture(*frame.bytes, frame.page, options); };
    const std::unique_ptr<PictureReader> reader = open();
    const Shape shape = reader->shape();
    const auto pixels = is_held_whole(shape.packed_bytes(), settings) ? std::make_shared<HostImage>(shape) : nullptr;
    if (pixels) reader->read_rows(pixels->view());
    worker.expect(encoding_cost(static_cast<double>(shape.packed_bytes()), settings.coder));
    Metadata metadata = reader->metadata();
    std::vector<std::string> warnings = add_sidecars(metadata, frame.sidecars);
    if (pixels) {
        append(warnings, reader->warnings());
        const Turn upright = take_upright_turn(reader->orientation(), metadata, warnings);
        EncodeRequest request{pixels->view(), metadata, comment};
        if (upright != Turn::none) request.source = turn(lazy(worker.context().device, pixels->view()), upright);
        return requested(std::move(request), pixels, shape.packed_bytes(), to_string(turned_shape(shape, upright)),
                         warnings);
    }
    FrameResult result{.files = {{}}, .picture = to_string(shape), .input_warnings = warnings};
    result.stream = [open, shape, comment, metadata, &worker](FrameResult& made, const std::vector<Sink*>& sinks) {
        std::unique_ptr<PictureReader> again;
        const auto read = [&](std::size_t top, const WritableView& rows) {
            // The sink is where a stop request is heard of, and its first bytes come late.
            sinks[0]->write({});
            if (top == 0) again = open();
            if (again->shape() != shape) throw Error(ErrorKind::corrupt, "the file changed while it was being read");
            again->read_rows(rows);
        };
        add_report(made, worker.context().encoder.encode(shape, read, *sinks[0], metadata, comment));
        append(made.input_warnings, again->warnings());
    };
    return result;
}

/// A picture of any input, from the top down.
struct PictureRows {
    Shape shape;
    Metadata metadata;
    RowReader read;
    /// Reading can add to them.
    std::function<std::vector<std::string>()> warnings = [] { return std::vector<std::string>(); };
};

PictureRows rows_of(const InputFrame& frame, Worker& worker, const EncodeSettings& settings) {
    if (frame.layout) {
        return {frame_shape(*frame.layout),
                {frame.layout->is_ycbcr ? ColourSpace::sycc : ColourSpace::unknown},
                row_reader(*frame.bytes, *frame.layout)};
    }
    if (frame.tiff) {
        const Reader reader = frame.tiff->page(frame.page);
        const FileInfo file = reader.info();
        const auto read = [reader, &worker](std::size_t top, const WritableView& rows) {
            const Selection band{.region = Box::at({0, top}, rows.shape().extent)};
            worker.context().decoder.run({reader, band, rows, {worker.stop()}}).throw_if_failed();
        };
        return {decoded_shape(file), file.metadata, read, [file] { return file.warnings; }};
    }
    const std::shared_ptr<PictureReader> picture = open_picture(*frame.bytes, frame.page, settings.reading);
    return {picture->shape(), picture->metadata(),
            [picture](std::size_t, const WritableView& rows) { picture->read_rows(rows); },
            [picture] { return picture->warnings(); }};
}

/// For a TIFF's pyramid or for OpenEXR.
FrameResult encode_in_wrapper(const InputFrame& frame, Worker& worker, const EncodeSettings& settings) {
    PictureRows picture = rows_of(frame, worker, settings);
    FrameResult result{.files = {{}},
                       .picture = to_string(picture.shape),
                       .input_warnings = add_sidecars(picture.metadata, frame.sidecars)};
    worker.expect(encoding_cost(static_cast<double>(picture.shape.packed_bytes()) * 4 / 3, settings.coder));
    result.stream = [frame, picture, &worker, &settings](FrameResult& made, const std::vector<Sink*>& sinks) {
        const auto read = [&](std::size_t top, const WritableView& rows) {
            // The sink is where a stop request is heard of, and its first bytes may come last.
            sinks[0]->write({});
            picture.read(top, rows);
        };
        Encoder& encoder = worker.context().encoder;
        const ExrOptions exr{settings.is_exr && !frame.layout && is_exr(*frame.bytes) ? frame.bytes.get() : nullptr,
                             frame.page};
        add_report(made, settings.pyramid ? encode_pyramid(encoder, picture.shape, read, *sinks[0], picture.metadata,
                                                           *settings.pyramid)
                                          : encode_exr(encoder, picture.shape, read, *sinks[0], picture.metadata, exr));
        append(made.input_warnings, picture.warnings());
        if (exr.original == nullptr) return;
        for (const std::string& untrue : exr::File(*exr.original).parts[exr.part].picture().header_warnings)
            std::erase(made.input_warnings, untrue);
    };
    return result;
}

/// For OpenEXR that holds JPEG 2000.
FrameResult encode_decoded(const InputFrame& frame, Worker& worker, const EncodeSettings& settings) {
    const Reader reader = frame.tiff.value().page(frame.page);
    FileInfo file = reader.info();
    const Shape shape = decoded_shape(file);
    worker.expect(decoding_cost(reader) + encoding_cost(static_cast<double>(shape.packed_bytes()), settings.coder));
    append(file.warnings, add_sidecars(file.metadata, frame.sidecars));
    return requested({lazy(worker.context().device, reader), file.metadata, comment_for(frame, settings.rate)}, nullptr,
                     shape.packed_bytes(), to_string(shape), file.warnings);
}

/// Where the samples can go from the file to the device untouched.
std::optional<StoredFrame> stored_frame_of(const ClipFrame& frame, const EncodeSettings& settings) {
    if (frame.layout) {
        const std::optional<std::string> assumption = colour_assumption(frame.tags);
        if (!assumption || settings.overrides_colour) return StoredFrame{*frame.layout};
        return StoredFrame{.layout = *frame.layout, .warnings = {*assumption}};
    }
    try {
        std::optional<StoredFrame> stored = find_stored_frame(*frame.bytes);
        if (stored) return stored;
        stored = find_stored_tiff(*frame.bytes, frame.page);
        // Each orientation but the first brings a warning, and only the picture's reader tells which it is.
        const bool is_turned =
            stored && !stored->warnings.empty() && open_picture(*frame.bytes, frame.page)->orientation() != Turn::none;
        return is_turned ? std::nullopt : stored;
    } catch (const Error& error) {
        // The picture's reader makes up what is missing, or says how to ask for that.
        if (error.kind() != ErrorKind::cut_short) throw;
        return std::nullopt;
    }
}

}  // namespace

FrameResult encode_frame(const EncodeSettings& settings, const InputFrame& frame, Worker& worker) {
    if (settings.pyramid || settings.is_exr) return encode_in_wrapper(frame, worker, settings);
    if (frame.tiff) return encode_decoded(frame, worker, settings);
    std::optional<StoredFrame> stored = stored_frame_of(frame, settings);
    const std::string comment = comment_for(frame, settings.rate.is_known() || !stored ? settings.rate : stored->rate);
    if (!stored || (!frame.layout && !is_held_whole(stored->layout.bytes(), settings)))
        return encode_picture(frame, worker, settings, comment);
    if (settings.keeps_dpx && !frame.layout && picture_kind(*frame.bytes) == PictureKind::dpx)
        dpx::keep_original(*frame.bytes, *stored);
    append(stored->warnings, add_sidecars(stored->metadata, frame.sidecars));
    return encode_stored(frame, *stored, worker, settings, comment);
}

}  // namespace pelwave::detail::files
