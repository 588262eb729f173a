#include "files/transcode_files.hpp"

#include <cmath>

#include <fmt/core.h>

#include <pelwave/georeferencing.hpp>

#include "files/coded_format.hpp"
#include "files/engine.hpp"
#include "files/open_frame.hpp"
#include "files/recode_dicom.hpp"
#include "files/same_samples.hpp"
#include "io/dicom/dicom_content.hpp"
#include "io/mxf/track_rules.hpp"
#include "support/spill_file.hpp"

namespace pelwave::detail::files {

namespace {

struct CountingSink final : Sink {
    CountingSink(Sink& to, std::uint64_t& total) : sink(to), bytes(total) {}
    void write(ByteSpan more) override {
        sink.write(more);
        bytes += more.size();
    }

    Sink& sink;
    std::uint64_t& bytes;
};

/// A smaller file may wait in memory for its turn.
constexpr std::uint64_t largest_held_file = 64 << 20;

struct SpillSink final : Sink {
    void write(ByteSpan more) override { file.append(more); }

    SpillFile file;
};

void transcode_into(Sink& sink, const Reader& reader, FrameResult& result, Worker& worker) {
    CountingSink counting(sink, result.coded_bytes);
    const RequestResult outcome = worker.context().transcoder.run({reader, &counting, {worker.stop()}});
    outcome.throw_if_failed();
    append(result.input_warnings, outcome.warnings);
}

void transcode_and_verify(Sink& sink, const Reader& reader, const ParseLimits& limits, FrameResult& result,
                          Worker& worker) {
    const auto verify_and_write = [&](const Source& recoded) {
        check_same_samples(worker.context().decoder, reader, Reader(borrowed(recoded), {.limits = limits}),
                           {worker.stop()});
        copy_bytes(recoded, {0, recoded.size()}, sink);
        result.psnr = HUGE_VAL;
    };
    if (result.work_bytes > largest_held_file) {
        SpillSink spill;
        transcode_into(spill, reader, result, worker);
        return verify_and_write(spill.file);
    }
    std::string bytes;
    TextSink held(bytes);
    transcode_into(held, reader, result, worker);
    verify_and_write(MemorySource(as_byte_span(bytes)));
}

/// For a frame that leaves an uncompressed DICOM file.
FrameResult encode_dicom_frame(const DicomFile& file, std::size_t index, BlockCoder coder, Worker& worker) {
    const DicomSamples samples = file.samples(index);
    const Shape& shape = samples.view.shape();
    worker.expect(encoding_cost(static_cast<double>(shape.packed_bytes()), coder));
    return {.files = {{}},
            .picture = to_string(shape),
            .request = EncodeRequest{samples.view, file.content().options.labels->metadata},
            .input = samples.owner,
            .work_bytes = shape.packed_bytes()};
}

struct TranscodeSettings {
    TranscodeOptions options;
    bool verify;
    bool is_to_track;
    /// Whether the caller insists on the options' coder.
    bool has_own_coder;
};

/// Frames enter and leave a track untouched if they have the coder already, and a DCP takes only Part 1.
bool is_copied(const TranscodeSettings& settings, const InputFrame& frame, const FileInfo& file) {
    const bool is_raw = file.container == Container::bare && file.file_format.empty() && !frame.dicom;
    if (!is_raw || settings.options.in_boxes ||
        (frame.track ? frame.track->header().has_fields : !settings.is_to_track))
        return false;
    return file.coder == settings.options.coder ||
           (settings.is_to_track && !settings.has_own_coder && mxf::is_cinema(file));
}

FrameResult transcode_frame(const TranscodeSettings& settings, const InputFrame& frame, Worker& worker) {
    const TranscodeOptions& options = settings.options;
    const bool verify = settings.verify;
    const Reader reader = frame.dicom ? frame.dicom->picture(frame.page)
                                      : open_coded_frame(frame, {options.partial, options.limits}, worker);
    const FileInfo file = reader.info({.colours = Colours::components});
    FrameResult result{.files = {{}},
                       .picture = fmt::format("{}x{}, {} to {}", file.extent.width, file.extent.height,
                                              to_string(file.coder), to_string(options.coder)),
                       .input_warnings = name_sidecars(frame.sidecars),
                       .track_tags = frame.tags};
    if (!frame.track && settings.is_to_track) set_colour(result.track_tags, reader.header().metadata.colour);
    if (frame.track && !options.in_boxes && !settings.is_to_track &&
        colour_of(frame.tags) != colour_of(find_video_comment(file.comments).value_or(VideoTags())))
        result.output_warnings.emplace_back("a bare codestream drops the track's colours; .jp2 and .jph keep them");
    if (is_copied(settings, frame, file)) {
        const std::shared_ptr<const Source> bytes = frame.track ? frame.track->codestream(frame.page) : frame.bytes;
        TextSink held(result.files[0].head);
        copy_bytes(*bytes, {0, bytes->size()}, held);
        result.picture = fmt::format("{}x{}, {}, copied", file.extent.width, file.extent.height, to_string(file.coder));
        result.coded_bytes = result.work_bytes = bytes->size();
        result.uses_device = false;
        if (verify) result.psnr = HUGE_VAL;
        return result;
    }
    if (frame.dicom && frame.dicom->header().is_signed && !file.components[0].is_signed)
        result.input_warnings.emplace_back("only the dataset says that the samples are signed; the new file does not");
    worker.expect(transcoding_cost(reader));
    result.work_bytes = file.bytes;
    if (file.bytes <= largest_held_file && !verify) {
        result.request = TranscodeRequest{reader};
        return result;
    }
    result.stream = [reader, verify, &options, &worker](FrameResult& made, const std::vector<Sink*>& sinks) {
        verify ? transcode_and_verify(*sinks[0], reader, options.limits, made, worker)
               : transcode_into(*sinks[0], reader, made, worker);
    };
    return result;
}

}  // namespace

FileReport transcode_all(const RunNames& names, TranscodeOptions transcoding, const FileOptions& options) {
    CodedOutput output = coded_output(names, options, {transcoding.coder, transcoding.in_boxes}, Wrapper::dicom);
    transcoding.coder = output.format.coder;
    transcoding.in_boxes = output.format.in_boxes;
    transcoding.partial |= options.partial;
    const bool is_to_track = output.format.wrapper == Wrapper::mxf;
    if ((options.rate.is_known() && !is_to_track) || options.raw || options.interleaved || options.byte_order)
        throw UsageError(
            "raw, interleaved and byte_order do not apply to transcoding, and the option rate is only for .mxf");
    const TranscodeSettings settings{transcoding, options.verify, is_to_track, options.coder.has_value()};
    const bool is_all_dicom = output.format.wrapper == Wrapper::dicom || options.uncompressed;
    const bool keeps_names = output.destination.kind() == Destination::Kind::folder && options.to.empty();
    const bool stays_dicom = output.format.wrapper == Wrapper::dicom || keeps_names;
    if (options.uncompressed && !stays_dicom) throw UsageError("only DICOM can be transcoded to uncompressed pixels");
    if (keeps_names) output.destination.keep_dicom_names();
    const DicomCoding coding = transcoding.coder == BlockCoder::ht ? DicomCoding::ht : DicomCoding::part1;
    const RecodeSettings recoding{options.uncompressed ? DicomCoding::uncompressed : coding,
                                  options.verify,
                                  {transcoding.partial, transcoding.limits}};
    const EncodeOptions encoding{.coder = transcoding.coder,
                                 .container = stays_dicom ? Container::bare : output.format.container(),
                                 .verify = options.verify && !stays_dicom};
    const auto convert = [&](const InputFrame& frame, Worker& worker) {
        if (frame.is_whole_dicom) return recode_dicom(recoding, frame, worker);
        if (is_all_dicom) throw Error(ErrorKind::unsupported, "not DICOM, and so it cannot become a DICOM file");
        const bool is_uncompressed = frame.dicom && frame.dicom->header().coding == DicomCoding::uncompressed;
        FrameResult result = is_uncompressed ? encode_dicom_frame(*frame.dicom, frame.page, transcoding.coder, worker)
                                             : transcode_frame(settings, frame, worker);
        if (options.rate.is_known()) result.track_tags.rate = options.rate;
        if (frame.dicom) add_dicom_warnings(result, frame.dicom->header());
        return result;
    };
    const Conversion conversion{
        .formats = {.jpeg2000 = true, .dicom = true, .whole_dicom = stays_dicom, .reading = recoding.reading},
        .codec = {.encoding = encoding, .transcoding = transcoding},
        .convert = convert};
    return run_engine(names, output.destination, options, conversion);
}

}  // namespace pelwave::detail::files

namespace pelwave {

FileReport transcode_files(const std::filesystem::path& input, const std::filesystem::path& output,
                           const TranscodeOptions& transcoding, const FileOptions& options) {
    return detail::files::transcode_all({input, output}, transcoding, options);
}

FileReport transcode_files(const std::vector<FilePair>& pairs, const TranscodeOptions& transcoding,
                           const FileOptions& options) {
    return pairs.empty() ? FileReport() : detail::files::transcode_all({.pairs = pairs}, transcoding, options);
}

}  // namespace pelwave
