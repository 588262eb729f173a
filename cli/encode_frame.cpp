#include "encode_frame.hpp"

#include <pelwave/frame_file.hpp>

namespace pelwave::cli {

namespace {

/// A bare codestream cannot tell YCbCr of full size from RGB, but the tags can.
std::string comment_for(const Frame& frame, Ratio rate) {
    VideoTags tags = frame.tags;
    if (rate.is_known()) tags.rate = rate;
    if (frame.layout && frame.layout->is_ycbcr && tags.chroma.empty())
        tags.chroma = y4m_chroma(*frame.layout).value_or("");
    return video_comment(tags);
}

/// The work on a whole picture takes several times its bytes on the device, and twice on the host.
bool is_held_whole(std::uint64_t bytes, const Settings& settings) {
    constexpr std::uint64_t most_bytes = 320 << 20;
    return bytes <= most_bytes && (settings.memory == 0 || bytes <= settings.memory / 4);
}

void add_report(Product& product, const EncodeReport& report) {
    product.coded_bytes = report.bytes;
    product.output_warnings = report.warnings;
    product.psnr = report.psnr;
}

Product product_of(const Codestream& coded, std::string picture, std::vector<std::string> input_warnings) {
    Product product{.files = {{"", coded.bytes()}},
                    .picture = std::move(picture),
                    .input_warnings = std::move(input_warnings),
                    .memory = coded};
    add_report(product, coded.report);
    return product;
}

/// `read` may add to the product's warnings.
Product streamed_product(Encoder& encoder, const Shape& shape, const Metadata& metadata, const std::string& comment,
                         const std::function<void(Product&, std::size_t, const WritableView&)>& read) {
    Product product{.files = {{}}, .picture = to_string(shape)};
    product.stream = [=, &encoder](Product& made, const std::vector<Sink*>& sinks) {
        const auto read_rows = [&](std::size_t top, const WritableView& rows) {
            // The sink is where an interruption is heard of, and its first bytes come late.
            sinks[0]->write({});
            read(made, top, rows);
        };
        add_report(made, encoder.encode(shape, read_rows, *sinks[0], metadata, comment));
    };
    return product;
}

Product encode_stored(const Frame& frame, const StoredFrame& stored, Workbench& bench, const std::string& comment) {
    const ByteSpan samples = bench.fetch(*frame.bytes, stored.offset, stored.layout.bytes());
    return product_of(bench.station().encoder.submit(samples, stored.layout, comment).get(), to_string(stored.layout),
                      stored.warnings);
}

Product encode_samples(const Frame& frame, const FrameLayout& layout, Workbench& bench, const Settings& settings,
                       const std::string& comment) {
    if (layout.is_subsampled() || is_held_whole(layout.bytes(), settings)) {
        return encode_stored(frame, {layout}, bench, comment);
    }
    const auto read = [bytes = frame.bytes, layout](Product&, std::size_t top, const WritableView& rows) {
        row_reader(*bytes, layout)(top, rows);
    };
    const Metadata metadata{.colour_space = layout.is_ycbcr ? ColourSpace::sycc : ColourSpace::unknown};
    return streamed_product(bench.station().encoder, frame_shape(layout), metadata, comment, read);
}

Product encode_picture(const Frame& frame, Workbench& bench, const Settings& settings, const std::string& comment) {
    std::shared_ptr<PictureReader> reader = open_picture(*frame.bytes, frame.page);
    const Shape shape = reader->shape();
    if (is_held_whole(shape.packed_bytes(), settings)) {
        const HostImage pixels(shape);
        reader->read_rows(pixels.view());
        return product_of(bench.station().encoder.submit(pixels.view(), reader->metadata(), comment).get(),
                          to_string(shape), reader->warnings());
    }
    const Metadata metadata = reader->metadata();
    const auto read = [frame, shape, reader = std::move(reader)](Product& product, std::size_t top,
                                                                 const WritableView& rows) mutable {
        if (top == 0) reader = open_picture(*frame.bytes, frame.page);
        if (reader->shape() != shape) throw Error(ErrorKind::corrupt, "the file changed while it was being read");
        reader->read_rows(rows);
        product.input_warnings = reader->warnings();
    };
    return streamed_product(bench.station().encoder, shape, metadata, comment, read);
}

}  // namespace

Product encode_frame(const Frame& frame, Workbench& bench, const Settings& settings, Ratio rate) {
    const std::string comment = comment_for(frame, rate);
    if (frame.layout) return encode_samples(frame, *frame.layout, bench, settings, comment);
    const std::optional<StoredFrame> stored = find_stored_frame(*frame.bytes);
    if (stored && is_held_whole(stored->layout.bytes(), settings)) return encode_stored(frame, *stored, bench, comment);
    return encode_picture(frame, bench, settings, comment);
}

}  // namespace pelwave::cli
