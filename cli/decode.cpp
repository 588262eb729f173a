#include <algorithm>

#include <fmt/format.h>

#include <pelwave/frame_file.hpp>

#include "pipeline.hpp"
#include "sequence_flags.hpp"

namespace pelwave::cli {

namespace {

const Extensions written_extensions{".png", ".pgm", ".ppm", ".pnm", ".pgx", ".dpx", ".y4m", ".raw", ".yuv"};

std::string picture_bytes(const HostView& picture, PictureForm form) {
    struct StringSink final : Sink {
        void write(ByteSpan more) override { bytes.append(more.begin(), more.end()); }
        std::string bytes;
    } sink;
    write_picture(picture, form, sink);
    return std::move(sink.bytes);
}

/// The components of these files may differ in any way.
Product decode_to_pgx(const Frame& frame, Workbench& bench) {
    Product product{.files = {}, .coded_bytes = inspect(*frame.bytes).bytes};
    const auto note = [&](const std::string& warning) { product.input_warnings.push_back(warning); };
    const std::vector<Image> images =
        Decoder(bench.station().device, {.on_warning = note}).decode_components(*frame.bytes);
    for (const Image& image : images)
        product.files.push_back({picture_bytes(download(image).view(), PictureForm::pgx)});
    product.picture = to_string(images[0].shape());
    return product;
}

/// Decodes one frame into the bytes of its output. A frame that the form cannot hold is refused before any work.
class FrameDecoding {
public:
    FrameDecoding(const Frame& frame, const std::string& extension, const RawOptions& raw, Ratio rate) : frame_(frame) {
        const FileInfo file = inspect(*frame.bytes);
        layout_ = decoded_layout(file);
        tags_ = find_video_comment(file.comments).value_or(VideoTags());
        if (rate.is_known()) tags_.rate = rate;
        const bool is_rgb = file.colour_transform || file.colour_space == "sRGB";
        // Other encoders leave a bare codestream of YCbCr unmarked.
        if (layout_.components >= 3 && !is_rgb && (extension == ".y4m" || !tags_.chroma.empty()))
            layout_.is_ycbcr = true;
        product_.picture = to_string(layout_);
        product_.coded_bytes = file.bytes;

        if (extension == ".y4m") {
            plan_y4m();
        } else if (extension == ".raw" || extension == ".yuv") {
            layout_.interleaved = raw.interleaved;
            layout_.big_endian = raw.byte_order == "big";
            validate(layout_);
        } else if (layout_.is_subsampled()) {
            throw Error(ErrorKind::unsupported,
                        fmt::format("{} holds no subsampled chroma (.y4m, .raw and .pgx do), and the picture is {}",
                                    extension, product_.picture));
        } else if (extension == ".dpx") {
            adopt(dpx_file(layout_, raw.byte_order != "little", tags_.rate));
        } else {
            plan_picture(picture_form("name" + extension));
        }
    }

    Product run(Workbench& bench) {
        const ByteSpan coded = bench.fetch(*frame_.bytes, 0, frame_.bytes->size());
        const std::span<std::uint8_t> samples = bench.output_room(layout_.bytes());
        for (const std::string& warning : bench.station().decoder.submit(coded, samples, layout_).get()) {
            product_.input_warnings.push_back(warning);
        }
        product_.files.push_back(host_form_ ? Product::File{picture_bytes(layout_.plane(samples), *host_form_)}
                                            : Product::File{head_, samples});
        return std::move(product_);
    }

private:
    void adopt(const FrameFile& file) {
        head_ = file.header;
        layout_ = file.layout;
    }

    void plan_y4m() {
        product_.clip_header = y4m_header(layout_, tags_);
        head_ = y4m_frame_mark;
        const int bits = layout_.bits;
        if (bits == 11 || bits == 13 || bits == 15 || (bits == 14 && !layout_.is_ycbcr)) {
            product_.output_warnings.push_back(fmt::format("FFmpeg does not know such Y4M of {} bits", bits));
        }
    }

    void plan_picture(PictureForm form) {
        const Shape shape{layout_.extent, Format::integer(layout_.bits, layout_.is_signed), layout_.components};
        product_.output_warnings = check_writable(shape, form);
        if (layout_.is_ycbcr) product_.input_warnings.emplace_back("the samples are sYCC, and stay so");
        if (form != PictureForm::png && (form != PictureForm::ppm || layout_.components == 3))
            return adopt(pnm_file(layout_));
        layout_.interleaved = true;
        host_form_ = form;
    }

    const Frame& frame_;
    FrameLayout layout_;
    VideoTags tags_;
    std::string head_;
    /// Set if the host has to make the file from the samples.
    std::optional<PictureForm> host_form_;
    Product product_;
};

void check_form(const Destination& destination, const RawOptions& raw) {
    const std::string& extension = destination.extension();
    const bool is_raw = has_extension("name" + extension, raw_extensions);
    if (!has_extension("name" + extension, written_extensions)) {
        throw UsageError(fmt::format("{}: the extension '{}' is not one of {}", destination.name(), extension,
                                     fmt::join(written_extensions, " ")));
    }
    if (extension == ".pgx" && destination.joins_frames())
        throw UsageError("PGX is a file for each component, which a pipe cannot take");
    if (raw.interleaved && !is_raw) throw UsageError("--interleaved is for .raw and .yuv");
    if (!raw.byte_order.empty() && !is_raw && extension != ".dpx")
        throw UsageError("--byte-order is for .raw, .yuv and .dpx");
}

}  // namespace

void decode(const Settings& settings, const Files& files, const SequenceOptions& sequence) {
    const Destination destination(files, sequence.to, {.folder = ".png", .pipe = ".y4m"});
    check_form(destination, sequence.raw);
    const Ratio rate = parse_rate(sequence.fps);
    const auto convert = [&](const Frame& frame, Workbench& bench) {
        if (destination.extension() == ".pgx") return decode_to_pgx(frame, bench);
        return FrameDecoding(frame, destination.extension(), sequence.raw, rate).run(bench);
    };
    Conversion conversion;
    conversion.reading.coded = true;
    conversion.extensions = coded_extensions;
    conversion.convert = convert;
    run_pipeline(settings, files.input, destination, sequence, conversion);
}

}  // namespace pelwave::cli
