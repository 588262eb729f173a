#include "files/recode_dicom.hpp"

#include <cmath>
#include <future>

#include <fmt/core.h>

#include "files/messages.hpp"
#include "files/same_samples.hpp"
#include "io/dicom/dicom_content.hpp"
#include "support/spill_file.hpp"

namespace pelwave::detail::files {

namespace {

const char* name_of(DicomCoding coding) {
    return coding == DicomCoding::uncompressed ? "uncompressed" : coding == DicomCoding::ht ? "ht" : "mq";
}

std::string new_transfer_syntax(const DicomHeader& header, DicomCoding coding) {
    using namespace dicom;
    const bool may_be_lossy = header.transfer_syntax == jpeg2000 || header.transfer_syntax == htj2k;
    if (coding == DicomCoding::uncompressed) return std::string(explicit_little_endian);
    if (coding == DicomCoding::ht) return std::string(may_be_lossy ? htj2k : htj2k_lossless);
    return std::string(may_be_lossy ? jpeg2000 : jpeg2000_lossless);
}

/// The elements that say how the pixels are stored (PS3.5, 8.2.4 and 8.2.14).
std::map<dicom::Tag, std::string> changed_elements(const DicomContent& file, DicomCoding coding) {
    const DicomHeader& header = file.header;
    std::map<dicom::Tag, std::string> changes{{dicom::transfer_syntax_uid, new_transfer_syntax(header, coding)}};
    const bool is_coded = coding != DicomCoding::uncompressed;
    if (is_coded == header.is_jpeg2000() && is_coded) return changes;
    if (file.is_planar) changes[dicom::planar_configuration] = "0";
    const std::string& photometric = header.photometric;
    if (is_coded && photometric == "RGB" && header.samples == 3) changes[dicom::photometric_interpretation] = "YBR_RCT";
    if (photometric == "YBR_RCT" || photometric == "YBR_ICT") changes[dicom::photometric_interpretation] = "RGB";
    if (photometric == "YBR_FULL_422") changes[dicom::photometric_interpretation] = "YBR_FULL";
    return changes;
}

/// A frame on its way through the codec. It stays where it is until that is done.
struct RecodedFrame {
    explicit RecodedFrame(std::string spare) : bytes(std::move(spare)) {}
    RecodedFrame(const RecodedFrame&) = delete;
    RecodedFrame& operator=(const RecodedFrame&) = delete;
    ~RecodedFrame() {
        const auto wait = [](const auto& future) { return future.valid() ? future.wait() : void(); };
        wait(transcoded);
        wait(encoded);
        wait(decoded);
    }

    /// The original is one of these two.
    std::optional<Reader> reader;
    std::optional<DicomSamples> samples;
    std::string bytes;
    TextSink sink{bytes};
    std::future<RequestResult> transcoded;
    std::future<EncodeResult> encoded;
    std::future<DecodeResult> decoded;
};

class DicomRecoding {
public:
    DicomRecoding(DicomFile file, const RecodeSettings& settings, Worker& worker)
        : file_(std::move(file)),
          header_(file_.header()),
          settings_(settings),
          worker_(worker),
          shape_(file_.frame_shape()) {
        if (!is_coded() && header_.bits_allocated == 1)
            throw Error(ErrorKind::unsupported, "pixels of single bits cannot be written without compression");
        // A codestream may have more bits than Bits Stored says.
        shape_.format = Format(shape_.format.type(), shape_.format.channels());
        const double cost =
            header_.is_jpeg2000()
                ? in_frame(
                      0, [&] { return is_coded() ? transcoding_cost(file_.frame(0)) : decoding_cost(file_.frame(0)); })
                : encoding_cost(static_cast<double>(shape_.packed_bytes()), coder());
        worker.expect(cost * static_cast<double>(header_.frames) * (settings.verify ? 3 : 1));
    }

    [[nodiscard]] std::uint64_t sample_bytes() const { return shape_.packed_bytes() * header_.frames; }

    /// Keeps enough frames in flight to fill a device.
    void submit_more() {
        constexpr std::size_t most_bytes = 128 << 20, most_frames = 1024;
        const std::size_t wanted = std::clamp<std::size_t>(most_bytes / shape_.packed_bytes(), 2, most_frames);
        for (; next_ < header_.frames && frames_.size() < wanted; ++next_)
            in_frame(next_, [&] { submit(next_, frames_.emplace_back(worker_.take_spare())); });
    }

    void write(FrameResult& result, Sink& sink) {
        DicomContent& content = file_.content();
        dicom::Dataset& dataset = *content.dataset;
        if (dataset.has_coded_icon()) {
            if (!is_coded()) throw Error(ErrorKind::unsupported, "its icon is compressed, and cannot be decompressed");
            result.input_warnings.emplace_back("its icon stays in the old coding");
        }
        const std::string tail = dataset.tail(content.pixels.end);
        dicom::PixelDataWriter writer(sink, dataset.head(changed_elements(content, settings_.coding)), is_coded(),
                                      header_.frames, shape_.packed_bytes(), header_.bits_allocated);
        for (std::size_t index = 0; index < header_.frames; ++index) {
            submit_more();
            RecodedFrame& frame = frames_.front();
            in_frame(index, [&] { finish(frame, result); });
            writer.add_frame(as_byte_span(frame.bytes));
            result.coded_bytes += frame.bytes.size();
            worker_.give_spare(std::move(frame.bytes));
            frames_.pop_front();
        }
        writer.finish(tail);
        if (settings_.verify) result.psnr = HUGE_VAL;
    }

private:
    [[nodiscard]] bool is_coded() const { return settings_.coding != DicomCoding::uncompressed; }
    [[nodiscard]] BlockCoder coder() const {
        return settings_.coding == DicomCoding::part1 ? BlockCoder::mq : BlockCoder::ht;
    }

    template <typename Work>
    std::invoke_result_t<Work> in_frame(std::size_t index, Work&& work) const {
        return header_.frames > 1 ? about(fmt::format("frame {}", index), work) : work();
    }

    [[nodiscard]] WritableView view_of(RecodedFrame& frame) const {
        return {std::as_writable_bytes(std::span(frame.bytes)), shape_};
    }

    void submit(std::size_t index, RecodedFrame& frame) const {
        DeviceContext& context = worker_.context();
        const Control control{worker_.stop()};
        if (!header_.is_jpeg2000()) {
            const Metadata colours{header_.photometric == "RGB" ? ColourSpace::rgb : ColourSpace::other};
            frame.encoded = context.encoder.submit({.source = frame.samples.emplace(file_.samples(index)).view,
                                                    .metadata = colours,
                                                    .sink = &frame.sink,
                                                    .control = control});
        } else if (is_coded()) {
            frame.reader = Reader(file_.content().frame_bytes(index), settings_.reading);
            frame.transcoded = context.frame_transcoder.submit({*frame.reader, &frame.sink, control});
        } else {
            frame.reader = file_.frame(index);
            if (const FileInfo info = frame.reader->info(); info.extent != shape_.extent) {
                throw Error(ErrorKind::corrupt,
                            fmt::format("corrupt DICOM: the frame is {}x{}, but the dataset says {}", info.extent.width,
                                        info.extent.height, to_string(shape_)));
            }
            frame.bytes.resize(shape_.packed_bytes());
            frame.decoded = context.decoder.submit({*frame.reader, Selection(), view_of(frame), control});
        }
    }

    void finish(RecodedFrame& frame, FrameResult& result) const {
        // What the encoder says is about boxes, whose place the dataset takes.
        if (frame.encoded.valid()) frame.encoded.get().throw_if_failed();
        RequestResult outcome;
        if (frame.transcoded.valid()) outcome = frame.transcoded.get();
        if (frame.decoded.valid()) outcome = static_cast<const RequestResult&>(frame.decoded.get());
        outcome.throw_if_failed();
        for (const std::string& warning : outcome.warnings) append_once(result.input_warnings, warning);
        if (!settings_.verify) return;
        Decoder& decoder = worker_.context().decoder;
        const Control control{worker_.stop()};
        if (!is_coded()) return check_same_samples(decoder, *frame.reader, view_of(frame), control);
        const Reader recoded(as_byte_span(frame.bytes), settings_.reading);
        frame.reader ? check_same_samples(decoder, recoded, *frame.reader, control)
                     : check_same_samples(decoder, recoded, frame.samples->view, control);
    }

    const DicomFile file_;
    const DicomHeader& header_;
    const RecodeSettings& settings_;
    Worker& worker_;
    /// Of a frame without compression.
    Shape shape_;
    std::size_t next_ = 0;
    std::deque<RecodedFrame> frames_;
};

}  // namespace

FrameResult recode_dicom(const RecodeSettings& settings, const InputFrame& frame, Worker& worker) {
    const std::shared_ptr<const Source> bytes = worker.preloaded(frame.bytes);
    const DicomFile file(bytes, settings.reading);
    const DicomHeader& header = file.header();
    FrameResult result{.files = {{}}, .input_warnings = header.warnings, .work_bytes = bytes->size()};
    if (header.coding == DicomCoding::no_pixels ||
        (header.coding == DicomCoding::uncompressed && settings.coding == header.coding)) {
        result.picture = "DICOM, copied";
        if (header.coding == DicomCoding::no_pixels)
            result.input_warnings.emplace_back("it has no Pixel Data, and is copied as it is");
        result.stream = [bytes](FrameResult&, const std::vector<Sink*>& sinks) {
            copy_bytes(*bytes, {0, bytes->size()}, *sinks[0]);
        };
        return result;
    }
    const auto recoding = std::make_shared<DicomRecoding>(file, settings, worker);
    result.picture = fmt::format("DICOM of {}x{}, {} to {}", header.extent.width, header.extent.height,
                                 name_of(header.coding), name_of(settings.coding));
    result.work_bytes = std::max(result.work_bytes, recoding->sample_bytes());
    result.begin = [recoding] { recoding->submit_more(); };
    result.stream = [recoding](FrameResult& made, const std::vector<Sink*>& sinks) {
        recoding->write(made, *sinks[0]);
    };
    return result;
}

}  // namespace pelwave::detail::files
