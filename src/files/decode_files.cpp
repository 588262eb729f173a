#include <fmt/format.h>

#include "files/decode_frame.hpp"
#include "files/engine.hpp"
#include "files/messages.hpp"
#include "files/transcode_files.hpp"

namespace pelwave::detail::files {

namespace {

void check_format(const Destination& destination, const FileOptions& options) {
    const std::string& extension = destination.extension();
    const bool is_raw = has_extension("name" + extension, raw_extensions);
    if (!has_extension("name" + extension, written_extensions)) {
        throw UsageError(fmt::format("{}: the extension '{}' is not one of {}", destination.name(), extension,
                                     fmt::join(written_extensions, " ")));
    }
    if (extension == ".pgx" && destination.joins_frames())
        throw UsageError("PGX is a file for each component, which a pipe cannot take");
    if (options.interleaved && !is_raw) throw UsageError("the option interleaved is for .raw and .yuv");
    if (options.byte_order && !is_raw && extension != ".dpx")
        throw UsageError("the option byte_order is for .raw, .yuv and .dpx");
    if (options.cloud_optimised && extension != ".tif" && extension != ".tiff")
        throw UsageError("the option cloud_optimised is for .tif");
    if (options.writing.jpeg_quality < 1 || options.writing.jpeg_quality > 100)
        throw UsageError(fmt::format("jpeg_quality must be from 1 to 100, not {}", options.writing.jpeg_quality));
}

/// The channels of the finished picture that a format can hold; none for all.
std::vector<int> finished_channels(const std::string& extension) {
    if (extension == ".pgm") return {0};
    return has_extension("name" + extension, {".ppm", ".pnm", ".jpg", ".jpeg"}) ? std::vector{0, 1, 2}
                                                                                : std::vector<int>();
}

FileReport decompress_dicom(const RunNames& names, const DecodeOptions& decoding, FileOptions options) {
    if (decoding.reduce != 0 || decoding.region || decoding.layers || decoding.colours != Colours::channels ||
        !decoding.output_colour.empty() || !decoding.components.empty()) {
        throw UsageError("a DICOM file is decompressed whole, with its own colours");
    }
    options.uncompressed = true;
    return transcode_all(names, {.limits = decoding.limits, .partial = decoding.partial}, options);
}

FileReport decode_all(const RunNames& names, const DecodeOptions& decoding, const FileOptions& options) {
    const Destination destination(names, options.to, {.folder = ".png", .pipe = ".y4m"});
    if (has_extension("name" + destination.extension(), dicom_extensions))
        return decompress_dicom(names, decoding, options);
    check_format(destination, options);

    if (options.coder || options.raw) throw UsageError("the options coder and raw do not apply to decoding");
    DecodeSettings settings{destination.extension(), options.interleaved, options.byte_order, options.rate, decoding,
                            options.writing};
    settings.is_cloud_optimised = options.cloud_optimised;
    settings.writing.unpacked |= options.cloud_optimised;
    settings.options.on_warning = nullptr;
    settings.options.partial |= options.partial;
    const bool is_finished = selection_of(decoding).is_finished();
    if (is_finished && destination.extension() == ".y4m") settings.options.output_ycbcr = true;
    validate_usage(settings.options);
    if (is_finished && decoding.components.empty()) {
        settings.options.components = finished_channels(destination.extension());
        settings.drops_channels = !settings.options.components.empty();
    }
    const Conversion conversion{
        .formats = {.jpeg2000 = true, .dicom = true, .reading = {settings.options.partial, decoding.limits}},
        .codec = {.decoding = settings.options},
        .convert = [&](const InputFrame& frame, Worker& worker) { return decode_frame(settings, frame, worker); }};
    return run_engine(names, destination, options, conversion);
}

}  // namespace

}  // namespace pelwave::detail::files

namespace pelwave {

FileReport decode_files(const std::filesystem::path& input, const std::filesystem::path& output,
                        const DecodeOptions& decoding, const FileOptions& options) {
    return detail::files::decode_all({input, output}, decoding, options);
}

FileReport decode_files(const std::vector<FilePair>& pairs, const DecodeOptions& decoding, const FileOptions& options) {
    return pairs.empty() ? FileReport() : detail::files::decode_all({.pairs = pairs}, decoding, options);
}

}  // namespace pelwave
