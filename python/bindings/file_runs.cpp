#include <mutex>

#include <pelwave/files.hpp>
#include <pelwave/opencl_loader.hpp>

#include "bindings.hpp"
#include "listening.hpp"

namespace pelwave::python {

template <>
inline constexpr std::array names<ByteOrder>{"little", "big"};

namespace {

nb::tuple describe_failure(const FileFailure& failure) {
    return nb::make_tuple(file_name(failure.input), file_name(failure.output), exception_of(failure.error));
}

nb::tuple describe_progress(const FileProgress& progress) {
    return nb::make_tuple(progress.frames, progress.skipped, progress.failed,
                          progress.expected ? nb::cast(*progress.expected) : nb::none(), progress.frames_per_second);
}

nb::dict describe_report(const FileReport& report) {
    nb::dict by_device;
    for (const auto& [name, frames] : report.frames_by_device) by_device[text(name)] = frames;
    nb::dict fields;
    fields["frames"] = report.frames;
    fields["skipped"] = report.skipped;
    fields["outputs"] = list_of(report.outputs, file_name);
    fields["other_entries"] = report.other_entries;
    fields["picture"] = text(report.picture);
    fields["coded_bytes"] = report.coded_bytes;
    fields["least_psnr"] = report.least_psnr ? nb::cast(*report.least_psnr) : nb::none();
    fields["frames_by_device"] = by_device;
    fields["seconds"] = report.seconds;
    fields["largest_frame"] = report.largest_frame;
    fields["frame_cap"] = report.frame_cap ? nb::cast(*report.frame_cap) : nb::none();
    return fields;
}

FrameLayout raw_layout(const nb::dict& given) {
    FrameLayout layout;
    std::optional<ByteOrder> order;
    Keywords(given)
        .take("size", layout.extent)
        .take("components", layout.components)
        .take("bits", layout.bits)
        .take("signed", layout.is_signed)
        .take("ycbcr", layout.is_ycbcr)
        .take("chroma_spacing", layout.chroma_spacing)
        .take("interleaved", layout.interleaved)
        .take("byte_order", order);
    if (layout.bits > 8 && !order) throw UsageError("raw samples of more than 8 bits need a byte_order");
    layout.big_endian = order == ByteOrder::big;
    return layout;
}

FileOptions file_options(const nb::dict& given) {
    FileOptions options;
    std::optional<std::string> rate;
    Keywords(given)
        .take("to", options.to)
        .take("skip_existing", options.skip_existing)
        .take("start_number", options.start_number)
        .take("jobs", options.jobs)
        .take("rate", rate)
        .take("coder", options.coder)
        .take("interleaved", options.interleaved)
        .take("byte_order", options.byte_order)
        .take("device", options.device)
        .take("recursive", options.recursive)
        .take("partial", options.partial)
        .take("jpeg_quality", options.writing.jpeg_quality)
        .take("unpacked", options.writing.unpacked)
        .take("cog", options.cloud_optimised)
        .take("verify", options.verify)
        .take("uncompressed", options.uncompressed)
        .take("frame_range", options.frame_range);
    if (rate) {
        options.rate = parse_frame_rate(*rate).value_or(Ratio());
        if (!options.rate.is_known()) Given{"rate", given["rate"]}.refuse("above 0, such as 25, 29.97 or '30000/1001'");
    }
    if (opencl::is_inherited() && names_all_devices(options.device)) refuse_inherited_driver();
    options.device_options.on_warning = keep_device_warning;
    if (given.contains("raw")) options.raw = raw_layout(nb::cast<nb::dict>(given["raw"]));
    for (const nb::handle device : given["devices"]) options.devices.push_back(*nb::cast<Held<Device>&>(device));
    return options;
}

/// What a run has had to say since Python last looked.
struct News {
    std::vector<FileProgress> progress;
    std::vector<std::pair<std::string, std::string>> warnings;
    std::vector<FileFailure> failures;
};

/// All that a run's work uses.
struct FileRun {
    template <typename Item>
    void post(std::vector<Item>& list, Item item) {
        const std::lock_guard lock(mutex);
        list.push_back(std::move(item));
    }

    FileOptions options;
    std::mutex mutex;
    News waiting;
    FileReport report;
};

/// `listen` is called often with the news, and returns whether to stop.
FileReport run_and_listen(const std::function<FileReport(const FileOptions&)>& convert, FileOptions options,
                          const nb::callable& listen) {
    const auto shared = std::make_shared<FileRun>();
    FileRun& run = *shared;
    options.on_progress = [&run](const FileProgress& progress) { run.post(run.waiting.progress, progress); };
    options.on_failure = [&run](const FileFailure& failure) { run.post(run.waiting.failures, failure); };
    options.on_warning = [&run](const std::string& file, const std::string& warning) {
        run.post(run.waiting.warnings, std::pair(file, warning));
    };
    run.options = std::move(options);
    const auto tell_python = [&] {
        std::unique_lock lock(run.mutex);
        const News news = std::exchange(run.waiting, {});
        lock.unlock();
        const auto describe_warning = [](const auto& one) { return nb::make_tuple(text(one.first), text(one.second)); };
        return nb::cast<bool>(call_python(
            listen, nb::make_tuple(list_of(news.progress, describe_progress), list_of(news.warnings, describe_warning),
                                   list_of(news.failures, describe_failure))));
    };
    const auto work = [shared, convert](const std::stop_token& stop) {
        shared->options.stop = stop;
        shared->report = convert(shared->options);
    };
    run_while_listening({.work = work, .listen = tell_python});
    return std::move(run.report);
}

/// `convert` is one of the library's four calls, in either of its overloads. Without an output, `input` lists pairs.
template <typename CodecOptions, typename Convert>
nb::dict run_files(nb::handle input, nb::handle output, const CodecOptions& codec, const nb::dict& given,
                   const nb::callable& listen, Convert convert) {
    using Path = std::filesystem::path;
    std::function<FileReport(const FileOptions&)> run;
    if (output.is_none()) {
        std::vector<FilePair> pairs;
        for (const nb::handle pair : input) {
            const nb::list both = Given{"a pair", pair}.items("(input, output)", 2);
            pairs.push_back({value_of<Path>("an input", both[0]), value_of<Path>("an output", both[1])});
        }
        run = [codec, convert, pairs = std::move(pairs)](const FileOptions& options) {
            return convert(pairs, codec, options);
        };
    } else {
        run = [codec, convert,
               pair = FilePair{value_of<Path>("the input", input), value_of<Path>("the output", output)}](
                  const FileOptions& options) { return convert(pair.input, pair.output, codec, options); };
    }
    return describe_report(run_and_listen(run, file_options(given), listen));
}

nb::dict encode_many(nb::handle input, nb::handle output, const nb::dict& codec, const nb::dict& given,
                     const nb::callable& listen) {
    return run_files(input, output, encode_options(codec), given, listen,
                     [](const auto&... arguments) { return encode_files(arguments...); });
}

nb::dict decode_many(nb::handle input, nb::handle output, const nb::dict& codec, const nb::dict& given,
                     const nb::callable& listen) {
    return run_files(input, output, decode_options(codec), given, listen,
                     [](const auto&... arguments) { return decode_files(arguments...); });
}

nb::dict transcode_many(nb::handle input, nb::handle output, const nb::dict& codec, const nb::dict& given,
                        const nb::callable& listen) {
    TranscodeOptions options;
    Keywords(codec).take("coder", options.coder).take("limits", options.limits).refuse_others();
    return run_files(input, output, options, given, listen,
                     [](const auto&... arguments) { return transcode_files(arguments...); });
}

nb::dict convert_many(nb::handle input, nb::handle output, const nb::dict& conversion, const nb::dict& given,
                      const nb::callable& listen) {
    ConvertOptions options;
    std::string format;
    Keywords(conversion)
        .take("crop", options.crop)
        .take("size", options.size)
        .take("filter", options.filter)
        .take("srgb", options.srgb)
        .take("limits", options.limits)
        .take("format", format)
        .refuse_others();
    if (!format.empty()) options.format = format_named(format);
    return run_files(input, output, options, given, listen,
                     [](const auto&... arguments) { return convert_files(arguments...); });
}

}  // namespace

void bind_file_runs(nb::module_& module) {
    module.def("encode_files", encode_many, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
    module.def("decode_files", decode_many, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
    module.def("convert_files", convert_many, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
    module.def("transcode_files", transcode_many, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
}

}  // namespace pelwave::python
