#include <fmt/core.h>

#include <pelwave/georeferencing.hpp>

#include "files/coded_format.hpp"
#include "files/engine.hpp"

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

FrameResult transcode_frame(const TranscodeOptions& options, const InputFrame& frame, Worker& worker) {
    const Reader reader(worker.preloaded(frame.bytes), {options.partial, options.limits});
    const FileInfo file = reader.info({.colours = Colours::components});
    FrameResult result{.files = {{}},
                       .picture = fmt::format("{}x{}, {} to {}", file.extent.width, file.extent.height,
                                              to_string(file.coder), to_string(options.coder)),
                       .input_warnings = name_sidecars(frame.sidecars)};
    worker.expect(transcoding_cost(reader));
    // A smaller file may wait in memory for its turn.
    constexpr std::uint64_t largest_held_file = 64 << 20;
    result.work_bytes = file.bytes;
    if (file.bytes <= largest_held_file) {
        result.request = TranscodeRequest{reader};
        return result;
    }
    result.stream = [reader = reader, &worker](FrameResult& made, const std::vector<Sink*>& sinks) {
        CountingSink sink(*sinks[0], made.coded_bytes);
        const RequestResult outcome = worker.context().transcoder.run({reader, &sink, {worker.stop()}});
        outcome.throw_if_failed();
        append(made.input_warnings, outcome.warnings);
    };
    return result;
}

FileReport transcode_all(const RunNames& names, TranscodeOptions transcoding, const FileOptions& options) {
    const CodedOutput output = coded_output(names, options, {transcoding.coder, transcoding.in_boxes});
    transcoding.coder = output.format.coder;
    transcoding.in_boxes = output.format.in_boxes;
    transcoding.partial |= options.partial;
    if (options.rate.is_known() || options.raw || options.interleaved || options.byte_order)
        throw UsageError("the options rate, raw, interleaved and byte_order do not apply to transcoding");
    const Conversion conversion{.formats = {.jpeg2000 = true},
                                .codec = {.transcoding = transcoding},
                                .convert = [&](const InputFrame& frame, Worker& worker) {
                                    return transcode_frame(transcoding, frame, worker);
                                }};
    return run_engine(names, output.destination, options, conversion);
}

}  // namespace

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
