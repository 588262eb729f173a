#include "files/convert_frame.hpp"

#include <fmt/core.h>

#include <pelwave/georeferencing.hpp>

#include "files/converted_metadata.hpp"
#include "files/messages.hpp"
#include "files/open_frame.hpp"
#include "image/shape.hpp"
#include "io/sources.hpp"

namespace pelwave::detail::files {

namespace {

/// A frame before it is converted. It is either coded, or read whole.
struct Original {
    /// Once it is upright.
    Shape shape;
    Metadata metadata;
    std::vector<std::string> warnings{};
    std::optional<Reader> coded = std::nullopt;
    std::optional<HostImage> pixels = std::nullopt;
    Turn upright = Turn::none;
};

DecodeOptions decoding_of(const ConvertSettings& settings) {
    return {.colours = settings.conversion.srgb ? Colours::srgb : Colours::channels};
}

Original coded_original(const ConvertSettings& settings, const Reader& reader) {
    const FileInfo file = reader.info(selection_of(decoding_of(settings)));
    return {.shape = decoded_shape(file), .metadata = file.metadata, .coded = reader};
}

/// The decoder knows every way to sRGB, so other pictures are coded for it, which is quick.
Original through_codec(const ConvertSettings& settings, const EncodeRequest& request, double bytes, Worker& worker) {
    worker.expect(encoding_cost(bytes, BlockCoder::ht));
    const EncodeResult coded = worker.context().encoder.run(request);
    coded.throw_if_failed();
    return coded_original(settings, Reader(std::make_shared<OwnedSource>(MemorySource(coded.codestream.bytes()))));
}

Original open_samples(const ConvertSettings& settings, const InputFrame& frame, Worker& worker) {
    const FrameLayout& layout = frame.layout.value();
    if (settings.conversion.srgb) {
        const EncodeRequest request{StoredInput{layout, {}, frame.bytes.get()}, {.colour = colour_of(frame.tags)}};
        Original original = through_codec(settings, request, static_cast<double>(layout.bytes()), worker);
        if (const auto assumption = colour_assumption(frame.tags)) original.warnings.push_back(*assumption);
        return original;
    }
    if (layout.is_ycbcr)
        throw Error(ErrorKind::unsupported,
                    "the frames are YCbCr, which stays so in .y4m; colours=srgb makes RGB of them");
    const HostImage pixels(frame_shape(layout));
    row_reader(*frame.bytes, layout)(0, pixels.view());
    return {.shape = pixels.shape(), .metadata = {}, .pixels = pixels};
}

Original open_original(const ConvertSettings& settings, const InputFrame& frame, Worker& worker) {
    const bool partial = settings.files.partial;
    if (frame.layout) return open_samples(settings, frame, worker);
    if (frame.tiff || frame.track) return coded_original(settings, open_coded_frame(frame, {}, worker));
    if (is_jpeg2000(*frame.bytes))
        return coded_original(settings, Reader(frame.bytes, {partial, settings.conversion.limits}));
    LoadedPicture picture = read_picture(*frame.bytes, frame.page, {partial});
    const Turn upright = take_upright_turn(picture.orientation, picture.metadata, picture.warnings);
    Original original{.shape = picture.pixels.shape(), .metadata = picture.metadata, .pixels = picture.pixels};
    if (settings.conversion.srgb)
        original = through_codec(settings, {picture.pixels.view(), picture.metadata},
                                 static_cast<double>(original.shape.packed_bytes()), worker);
    original.shape = turned_shape(original.shape, original.upright = upright);
    original.warnings = picture.warnings;
    return original;
}

Shape converted_shape(const Shape& source, const Metadata& metadata, const ConvertOptions& options) {
    const Shape shape = resized(source, options.size.value_or(source.extent));
    check_shape(shape);
    if (!options.format) return shape;
    if (source.components() > 4)
        throw Error(ErrorKind::unsupported,
                    fmt::format("a new format takes up to four components, not {}", source.components()));
    const ColourSpace space = metadata.colour_space;
    const int named_components = colour_count(space) + (metadata.alpha == Alpha::none ? 0 : 1);
    const bool is_plain = space == ColourSpace::unknown || ((space == ColourSpace::grey || space == ColourSpace::rgb) &&
                                                            named_components == source.components());
    if (!is_plain && (options.format->channels() != source.components() || options.format->is_blue_first()))
        throw Error(ErrorKind::unsupported,
                    "a new format changes the channels only of grey or RGB, with or without alpha");
    return {shape.extent, *options.format};
}

/// `reshape` takes the last of two or four components for straight alpha, and weighs the others by it as it resizes.
Expression reshaped(const Expression& source, const Metadata& metadata, const Shape& shape, Filter filter) {
    const Shape& from = source.shape();
    // Samples that stay as they are keep every bit.
    if (from.extent == shape.extent && has_same_samples(from, shape)) return source;
    const bool ends_in_straight_alpha =
        metadata.colour_space == ColourSpace::unknown ||
        (metadata.alpha == Alpha::straight && (metadata.colour_space != ColourSpace::grey || from.components() == 2));
    if (from.extent == shape.extent || !ends_in_alpha(from) || ends_in_straight_alpha)
        return reshape(source, shape, filter);
    const auto resize = [&](const Output& floats) {
        resample(source.device(), from.format.is_float() ? source : source.as(from.format.normalised()), floats,
                 filter);
    };
    return reshape(deferred(source.device(), {shape.extent, Format(SampleType::f32, from.components())}, resize), shape,
                   filter);
}

std::vector<std::string> output_warnings(const ConvertSettings& settings, const Shape& shape, Metadata metadata) {
    if (settings.form) return check_writable(shape, *settings.form, metadata, settings.files.writing);
    // A raw file's channels are the ones that were asked for.
    metadata.colour_space = ColourSpace::unknown;
    metadata.alpha = Alpha::none;
    const std::string lost = to_string(metadata);
    if (lost.empty()) return {};
    return {"a raw file does not carry " + lost};
}

/// Takes a picture in bands of rows.
class BandWriter {
public:
    BandWriter(const ConvertSettings& settings, const Shape& shape, const Metadata& metadata, Sink& sink)
        : shape_(shape), sink_(sink) {
        if (settings.form) writer_ = create_picture(shape, *settings.form, sink, metadata, settings.files.writing);
    }

    void write(const HostView& rows) const {
        if (writer_) return writer_->write_rows(rows);
        const std::size_t height = rows.shape().extent.height;
        for (std::size_t row = 0; row < height * shape_.planes; ++row)
            sink_.write({reinterpret_cast<const std::uint8_t*>(rows.row(row % height, static_cast<int>(row / height))),
                         shape_.row_bytes()});
    }

    void write(const Expression& picture) const {
        constexpr std::size_t band_bytes = 64 << 20;
        const auto [width, height, depth] = shape_.extent;
        // Raw planes follow each other whole.
        const std::size_t rows = !writer_ && shape_.planes > 1
                                     ? height
                                     : std::min(height, band_bytes / (shape_.packed_bytes() / height) + 1);
        const HostImage band(resized(picture.shape(), {width, rows}));
        for (std::size_t top = 0; top < height; top += rows) {
            const WritableView own = band.view().crop({0, 0, width, std::min(rows, height - top)});
            picture.crop(Box::at({0, top}, own.shape().extent)).evaluate(own);
            write(own);
        }
    }

    void finish() const {
        if (writer_) writer_->finish();
    }

private:
    Shape shape_;
    Sink& sink_;
    std::unique_ptr<PictureWriter> writer_;
};

}  // namespace

FrameResult convert_frame(const ConvertSettings& settings, const InputFrame& frame, Worker& worker) {
    const ConvertOptions& options = settings.conversion;
    Original original = open_original(settings, frame, worker);
    append(original.warnings, add_sidecars(original.metadata, frame.sidecars));
    const Box part = options.crop.value_or(Box::at({}, original.shape.extent));
    const Shape cropped = Part::cropped(original.shape, {}, part).shape;
    const Shape shape = converted_shape(cropped, original.metadata, options);
    FrameResult result{.files = {{}}, .picture = to_string(shape), .input_warnings = original.warnings};
    const Metadata metadata =
        converted_metadata(original.metadata, original.shape, shape, options, result.output_warnings);
    append(result.output_warnings, output_warnings(settings, shape, metadata));
    if (cropped.format.is_signed() && !shape.format.is_signed())
        result.output_warnings.emplace_back(cropped.format.is_float() ? "samples are clamped to the range from 0 to 1"
                                                                      : "negative samples become 0");
    const bool changes =
        cropped.extent != shape.extent || !has_same_samples(cropped, shape) || original.upright != Turn::none;
    result.uses_device = changes || original.coded;
    if (result.uses_device) {
        const auto pixels = static_cast<double>(changes ? std::max(cropped.extent.pixels(), shape.extent.pixels()) : 0);
        worker.expect(cost_of_converted_pixel * pixels +
                      (original.coded ? decoding_cost(*original.coded, {.region = part}) : 0));
    }
    result.stream = [=, &settings, &worker](FrameResult& made, const std::vector<Sink*>& sinks) {
        const BandWriter writer(settings, shape, metadata, *sinks[0]);
        if (made.uses_device) {
            const Device& device = worker.context().device;
            DecodeOptions decoding = decoding_of(settings);
            decoding.on_warning = [&](const std::string& warning) { append_once(made.input_warnings, warning); };
            Expression picture =
                original.coded ? lazy(device, *original.coded, decoding) : lazy(device, original.pixels->view());
            if (original.upright != Turn::none) picture = turn(picture, original.upright);
            writer.write(reshaped(picture.crop(part), original.metadata, shape, settings.conversion.filter));
        } else {
            writer.write(original.pixels->view().crop(part));
        }
        writer.finish();
    };
    return result;
}

}  // namespace pelwave::detail::files
