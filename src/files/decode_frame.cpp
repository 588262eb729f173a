#include "files/decode_frame.hpp"

#include <algorithm>
#include <deque>
#include <utility>

#include <fmt/core.h>

#include <pelwave/frame_file.hpp>
#include <pelwave/georeferencing.hpp>

#include "files/decode_strips.hpp"
#include "files/open_frame.hpp"
#include "files/picture_sink.hpp"
#include "io/dicom/dicom_content.hpp"
#include "io/dpx_original.hpp"
#include "io/sources.hpp"

namespace pelwave::detail::files {

namespace {

/// A frame of more is not held whole.
constexpr std::uint64_t largest_held_frame = std::uint64_t{1} << 28;
/// Of files that are open at once.
constexpr std::size_t most_streamed_files = 256;

std::optional<FrameLayout> frame_layout_if_any(const FileInfo& file) {
    try {
        return decoded_layout(file);
    } catch (const Error& error) {
        if (error.kind() != ErrorKind::unsupported && error.kind() != ErrorKind::argument) throw;
        return std::nullopt;
    }
}

class FrameDecoding {
public:
    FrameDecoding(const DecodeSettings& settings, Reader reader, const InputFrame& frame)
        : settings_(settings),
          reader_(std::move(reader)),
          file_(reader_.info(selection_of(settings.options))),
          layout_(frame_layout_if_any(file_)) {
        tags_ = frame.track ? frame.tags : find_video_comment(file_.comments).value_or(VideoTags());
        if (settings.rate.is_known()) tags_.rate = settings.rate;
        const std::string& extension = settings.extension;
        const bool is_rgb = file_.colour_transform || file_.metadata.colour_space == ColourSpace::rgb;
        // Other encoders leave a raw codestream of YCbCr unmarked.
        if (layout_ && layout_->components >= 3 && !is_rgb && (extension == ".y4m" || !tags_.chroma.empty()))
            layout_->is_ycbcr = true;
        result_ = {.files = {{}}, .picture = description(), .coded_bytes = file_.bytes};
        if (!frame.sidecars.empty()) {
            const PixelMap map = pixel_map(reader_.info(), selection_of(settings.options));
            result_.input_warnings = add_sidecars(file_.metadata, frame.sidecars, map);
        }
        if (settings.drops_channels) check_dropped_channels();

        if (!file_.metadata.dpx.empty() && restores_dpx()) return;
        if (extension == ".y4m") {
            plan_y4m(layout_ ? *layout_ : decoded_layout(file_));
        } else if (extension == ".raw" || extension == ".yuv") {
            plan_raw();
        } else if (extension == ".pgx") {
            plan_pgx();
        } else if (layout_ && layout_->is_subsampled()) {
            throw Error(ErrorKind::unsupported, fmt::format("{} holds no subsampled chroma (.y4m, .raw and .pgx do, "
                                                            "and colours=srgb makes RGB of it), and the picture is {}",
                                                            extension, result_.picture));
        } else if (extension == ".dpx") {
            adopt(dpx_file(layout_ ? *layout_ : decoded_layout(file_), settings.byte_order != ByteOrder::little,
                           tags_.rate, std::exchange(file_.metadata, {})));
        } else {
            plan_picture(picture_form("name" + extension));
        }
        if (const std::string lost = to_string(file_.metadata);
            (!format_ || format_ == PictureForm::pgx) && !lost.empty()) {
            result_.output_warnings.push_back(fmt::format("{} has no place for {}", extension, lost));
        }
    }

    FrameResult run(Worker& worker) {
        worker.expect(decoding_cost(reader_, selection_of(settings_.options)));
        std::uint64_t bytes = 0;
        for (std::size_t channel = 0; channel < file_.channels.size(); ++channel)
            bytes += shape_of_channel(file_, channel).packed_bytes();
        const bool is_large = bytes > largest_held_frame || !worker.fits_on_device(bytes);
        result_.work_bytes = std::max(bytes, file_.bytes);
        if (layout_ && (!is_large || settings_.extension == ".dpx")) return request_frame(*layout_);

        if (format_) result_.files[0].head.clear();
        result_.stream = strips_on(worker.context().device, worker.stop());
        if (is_large && result_.files.size() <= most_streamed_files) return std::move(result_);
        std::deque<TextSink> texts;
        std::vector<Sink*> sinks;
        sinks.reserve(result_.files.size());
        for (FrameResult::File& file : result_.files) sinks.push_back(&texts.emplace_back(file.head));
        std::exchange(result_.stream, nullptr)(result_, sinks);
        return std::move(result_);
    }

private:
    [[nodiscard]] std::string description() const {
        if (layout_) return to_string(*layout_);
        const std::size_t count = file_.channels.size();
        if (std::ranges::count(file_.channels, file_.channels[0]) == std::ssize(file_.channels))
            return to_string(decoded_shape(file_));
        return fmt::format("{}x{}, {} components that differ", file_.extent.width, file_.extent.height, count);
    }

    void check_dropped_channels() {
        const FileInfo stored = reader_.info({.region = settings_.options.region});
        const int colours = colour_count(stored.metadata.colour_space);
        if (settings_.extension == ".pgm" && (colours > 0 ? colours : std::ssize(stored.channels)) >= 3) {
            throw Error(ErrorKind::unsupported,
                        "a PGM file holds one component, and the picture is in colour (.ppm holds three)");
        }
        if (stored.metadata.alpha != Alpha::none)
            result_.output_warnings.push_back(settings_.extension + " has no place for alpha (.png has)");
    }

    void adopt(const FrameFile& file) {
        result_.files[0].head = file.header;
        layout_ = file.layout;
        append(result_.output_warnings, file.warnings);
    }

    /// Or else warns of what only the original's header holds.
    bool restores_dpx() {
        const auto original = std::make_shared<const dpx::Original>(std::exchange(file_.metadata.dpx, {}));
        const FrameLayout& stored = original->frame().layout;
        const bool is_as_it_was = selection_of(settings_.options) == Selection() && !settings_.rate.is_known() &&
                                  settings_.byte_order != (stored.big_endian ? ByteOrder::little : ByteOrder::big);
        FrameLayout in_planes = stored.plain();
        in_planes.interleaved = false;
        if (settings_.extension != ".dpx" || !is_as_it_was || layout_ != in_planes) {
            append(result_.output_warnings, original->frame().warnings);
            return false;
        }
        layout_ = stored;
        result_.formatter = [original](Sink& file) { return original->restoring(file); };
        return true;
    }

    void plan_y4m(const FrameLayout& layout) {
        // Players take Y4M that does not state its range for limited.
        if (settings_.options.output_ycbcr) tags_.extensions = {"XCOLORRANGE=FULL"};
        set_colour(tags_, std::exchange(file_.metadata.colour, std::nullopt));
        result_.clip_header = y4m_header(layout, tags_);
        result_.files[0].head = y4m_frame_mark;
        const int bits = layout.bits;
        if (bits == 11 || bits == 13 || bits == 15 || (bits == 14 && !layout.is_ycbcr)) {
            result_.output_warnings.push_back(fmt::format("FFmpeg does not know such Y4M of {} bits", bits));
        }
    }

    void plan_raw() {
        if (layout_) {
            layout_->interleaved = settings_.interleaved;
            layout_->big_endian = settings_.byte_order == ByteOrder::big;
            validate(*layout_);
        } else if (settings_.interleaved && decoded_shape(file_).planes > 1) {
            throw Error(ErrorKind::argument, "only up to four components of one size can be interleaved");
        }
    }

    void plan_pgx() {
        format_ = PictureForm::pgx;
        layout_.reset();
        result_.files.resize(file_.channels.size());
        for (std::size_t channel = 0; channel < file_.channels.size(); ++channel)
            check_writable(shape_of_channel(file_, channel), PictureForm::pgx);
    }

    void plan_picture(PictureForm format) {
        format_ = format;
        if (layout_ && layout_->is_ycbcr) {
            result_.input_warnings.emplace_back("the samples are YCbCr, and stay so; colours=srgb makes RGB of them");
            file_.metadata.colour.reset();
            file_.metadata.colour_space = ColourSpace::unknown;
        }
        for (const std::string& warning :
             check_writable(decoded_shape(file_), format, file_.metadata, settings_.writing))
            result_.output_warnings.push_back(warning);
        if (settings_.is_cloud_optimised) layout_.reset();
        if (!layout_) return;
        layout_->interleaved = layout_->components <= 4;
        // The device can make the bytes of these as they are stored.
        if (format == PictureForm::pgm || format == PictureForm::pnm ||
            (format == PictureForm::ppm && layout_->components == 3))
            adopt(pnm_file(*layout_));
        if (format != PictureForm::tiff) return;
        if (const std::optional<FrameFile> tiff = tiff_file(*layout_, file_.metadata, settings_.writing)) adopt(*tiff);
    }

    FrameResult request_frame(const FrameLayout& layout) {
        result_.request = DecodeRequest{.reader = reader_, .target = StoredOutput{layout}};
        if (format_ && result_.files[0].head.empty()) {
            result_.formatter = [shape = decoded_shape(file_), format = *format_, metadata = file_.metadata,
                                 writing = settings_.writing](Sink& file) {
                return std::make_unique<PictureSink>(shape, create_picture(shape, format, file, metadata, writing));
            };
        }
        return std::move(result_);
    }

    [[nodiscard]] decltype(FrameResult::stream) strips_on(const Device& device, const std::stop_token& stop) const {
        return [device, stop, &settings = settings_, reader = reader_, file = file_, format = format_](
                   FrameResult& result, const std::vector<Sink*>& sinks) {
            StripDecoding strips{device, reader, file, settings.options, {stop}, settings.is_cloud_optimised};
            strips.options.on_warning = [&warnings = result.input_warnings](const std::string& warning) {
                append_once(warnings, warning);
            };
            if (format) return strips.write_pictures(*format, settings.writing, sinks);
            strips.write_samples(settings.interleaved, settings.byte_order == ByteOrder::big, *sinks[0]);
        };
    }

    const DecodeSettings& settings_;
    Reader reader_;
    FileInfo file_;
    /// If the frame can leave the device in one piece, as it is stored.
    std::optional<FrameLayout> layout_;
    std::optional<PictureForm> format_;
    VideoTags tags_;
    FrameResult result_;
};

/// Uncompressed pixels are coded first, which is quick and gives them every selection and output.
Reader open_dicom_picture(const DicomFile& file, std::size_t index, Worker& worker) {
    if (file.header().coding != DicomCoding::uncompressed) return file.picture(index);
    const DicomSamples samples = file.samples(index);
    worker.expect(encoding_cost(static_cast<double>(samples.view.shape().packed_bytes()), BlockCoder::ht));
    const ReaderOptions& options = file.content().options;
    const Codestream coded = worker.context().encoder.encode(samples.view, {options.labels->metadata.colour_space});
    return Reader(std::make_shared<OwnedSource>(MemorySource(coded.bytes())), options);
}

}  // namespace

FrameResult decode_frame(const DecodeSettings& settings, const InputFrame& frame, Worker& worker) {
    const Reader reader = frame.dicom
                              ? open_dicom_picture(*frame.dicom, frame.page, worker)
                              : open_coded_frame(frame, {settings.options.partial, settings.options.limits}, worker);
    FrameResult result = FrameDecoding(settings, reader, frame).run(worker);
    if (frame.dicom) add_dicom_warnings(result, frame.dicom->header());
    return result;
}

}  // namespace pelwave::detail::files
