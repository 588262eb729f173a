#include "device_options.hpp"
#include "run_display.hpp"
#include "sequence_flags.hpp"
#include "summary.hpp"

namespace pelwave::cli {

namespace {

FileOptions file_options(const Settings& settings, const SequenceOptions& sequence, const std::string& coder = "") {
    FileOptions options{.to = sequence.to,
                        .skip_existing = sequence.skip_existing,
                        .start_number = sequence.start_number,
                        .jobs = sequence.jobs,
                        .rate = parse_rate(sequence.fps),
                        .device = settings.device,
                        .device_options = device_options(settings),
                        .list_outputs = settings.json,
                        .recursive = sequence.recursive,
                        .partial = settings.partial,
                        .writing = settings.writing,
                        .cloud_optimised = sequence.cloud_optimised,
                        .verify = sequence.verify,
                        .uncompressed = coder == "none",
                        .frame_range = parse_frame_range(sequence.frame_range)};
    if (!coder.empty() && coder != "none") options.coder = coder == "ht" ? BlockCoder::ht : BlockCoder::mq;
    return options;
}

/// Gives the run its display, and prints the summary.
void run_and_report(const Settings& settings, const Files& files, FileOptions options,
                    const std::function<FileReport(const FileOptions&)>& run_files, bool is_conversion = false) {
    RunDisplay display(settings, options.partial);
    options.on_failure = [&](const FileFailure& failure) { display.show_failure(failure); };
    options.on_warning = [&](const std::string& file, const std::string& text) { display.show_warning(file, text); };
    options.on_progress = [&](const FileProgress& progress) {
        if (progress.finished) return display.erase_bar();
        if (progress.is_sequence) display.draw_bar(progress);
    };

    const FileReport report = run_files(options);
    display.count_unshown_warnings();
    if (!report.devices.empty()) note_hidden_gpu(settings, report.devices.at(0));
    if (is_conversion && !report.is_sequence && report.frames == 1)
        return summarise_conversion(settings, files, report);
    if (report.is_sequence || report.failures.empty())
        summarise(settings, files.output, report, display.all_warnings());
    if (!report.failures.empty()) throw ReportedFailure();
}

}  // namespace

void encode(const Settings& settings, const Files& files, const SequenceOptions& sequence,
            const EncodeOptions& encoding, const std::string& coder) {
    FileOptions options = file_options(settings, sequence, coder);
    options.raw = raw_layout(sequence.raw);
    run_and_report(settings, files, options,
                   [&](const FileOptions& all) { return encode_files(files.input, files.output, encoding, all); });
}

void decode(const Settings& settings, const Files& files, const SequenceOptions& sequence, DecodeOptions decoding) {
    decoding.limits = settings.limits;
    FileOptions options = file_options(settings, sequence);
    options.interleaved = sequence.raw.interleaved;
    if (const std::string& order = sequence.raw.byte_order; !order.empty())
        options.byte_order = order == "big" ? ByteOrder::big : ByteOrder::little;
    run_and_report(settings, files, options,
                   [&](const FileOptions& all) { return decode_files(files.input, files.output, decoding, all); });
}

void convert(const Settings& settings, const Files& files, const SequenceOptions& sequence, ConvertOptions conversion) {
    conversion.limits = settings.limits;
    const auto run_files = [&](const FileOptions& all) {
        return convert_files(files.input, files.output, conversion, all);
    };
    run_and_report(settings, files, file_options(settings, sequence), run_files, true);
}

void transcode(const Settings& settings, const Files& files, const SequenceOptions& sequence,
               const std::string& coder) {
    run_and_report(settings, files, file_options(settings, sequence, coder), [&](const FileOptions& all) {
        return transcode_files(files.input, files.output, {.limits = settings.limits}, all);
    });
}

}  // namespace pelwave::cli
