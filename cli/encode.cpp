#include "encode.hpp"

#include <fmt/core.h>

#include <pelwave/frame_file.hpp>

#include "pipeline.hpp"
#include "sequence_flags.hpp"

namespace pelwave::cli {

namespace {

Container container_for(const Destination& destination, const std::string& coder) {
    const std::string& output = destination.name();
    const std::string& extension = destination.extension();
    const bool is_bare_part1 = extension == ".j2k" || extension == ".j2c";
    if (extension != ".jph" && extension != ".jhc" && extension != ".jp2" && !is_bare_part1) {
        throw UsageError(
            output +
            ": the output's name must end in .jph (HTJ2K in boxes) or .jhc (bare HTJ2K), or in / for a folder");
    }
    if (coder == "mq") throw UsageError("the Part 1 (MQ) block coder is not supported; only HTJ2K can be written");
    if (extension == ".jp2") throw UsageError(output + ": a .jp2 file cannot hold HTJ2K; name it .jph");
    if (is_bare_part1 && coder.empty()) {
        throw UsageError(fmt::format(
            "{}: {} stands for Part 1, which is not supported; name it .jhc, or add --coder ht", output, extension));
    }
    return extension == ".jph" ? Container::jph : Container::bare;
}

/// A bare codestream cannot tell YCbCr of full size from RGB, but the tags can.
std::string comment_for(const FrameLayout& layout, VideoTags tags, Ratio rate) {
    if (rate.is_known()) tags.rate = rate;
    if (layout.is_ycbcr && tags.chroma.empty()) tags.chroma = y4m_chroma(layout).value_or("");
    return video_comment(tags);
}

Product encode_frame(const Frame& frame, Workbench& bench, Ratio rate) {
    StoredFrame stored;
    std::optional<LoadedPicture> loaded;
    ByteSpan samples;
    if (const auto found = frame.layout ? StoredFrame{*frame.layout} : find_stored_frame(*frame.bytes)) {
        stored = *found;
        samples = bench.fetch(*frame.bytes, stored.offset, stored.layout.bytes());
    } else {
        const HostImage& pixels = loaded.emplace(read_picture(*frame.bytes)).pixels;
        stored = {layout_of(pixels.shape()), 0, loaded->warnings};
        samples = {reinterpret_cast<const std::uint8_t*>(pixels.bytes().data()), pixels.bytes().size()};
    }
    const FrameLayout& layout = stored.layout;
    const Codestream coded =
        bench.station().encoder.submit(samples, layout, comment_for(layout, frame.tags, rate)).get();
    return {.files = {{"", coded.bytes()}},
            .picture = to_string(layout),
            .coded_bytes = coded.size(),
            .input_warnings = stored.warnings,
            .memory = coded};
}

}  // namespace

void encode(const Settings& settings, const Files& files, const SequenceOptions& sequence, EncodeOptions options,
            const std::string& coder) {
    const Destination destination(files, sequence.to, {.folder = ".jph", .pipe = ".jph"});
    options.container = container_for(destination, coder);
    as_usage([&] { validate(options); });
    const Ratio rate = parse_rate(sequence.fps);
    Conversion conversion{
        .reading = {.pictures = true, .raw = raw_layout(sequence.raw)},
        .extensions = picture_extensions,
        .encoding = options,
        .convert = [rate](const Frame& frame, Workbench& bench) { return encode_frame(frame, bench, rate); }};
    if (conversion.reading.raw) {
        if (has_extension(files.input, picture_extensions)) {
            throw UsageError(files.input + ": this form has a header, and the flags of raw samples do not apply");
        }
        conversion.extensions.insert(conversion.extensions.end(), raw_extensions.begin(), raw_extensions.end());
    }
    run_pipeline(settings, files.input, destination, sequence, conversion);
}

}  // namespace pelwave::cli
