#include "decode.hpp"

#include <fmt/format.h>

#include "../pipeline.hpp"
#include "../sequence_flags.hpp"
#include "frame_decoding.hpp"

namespace pelwave::cli {

namespace {

const Extensions written_extensions{".png", ".tif", ".tiff", ".exr", ".pgm", ".ppm", ".pnm",
                                    ".pam", ".pfm", ".pgx",  ".dpx", ".y4m", ".raw", ".yuv"};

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

/// The channels of the finished picture that a form has room for; none for all.
std::vector<int> finished_channels(const std::string& extension) {
    if (extension == ".pgm") return {0};
    return extension == ".ppm" || extension == ".pnm" ? std::vector{0, 1, 2} : std::vector<int>();
}

}  // namespace

void decode(const Settings& settings, const Files& files, const SequenceOptions& sequence, DecodeOptions options) {
    const Destination destination(files, sequence.to, {.folder = ".png", .pipe = ".y4m"});
    check_form(destination, sequence.raw);
    as_usage([&] { validate(options); });
    options.limits = settings.limits;
    DecodeRequest request{destination.extension(), sequence.raw, parse_rate(sequence.fps), options};
    if (options.colours == Colours::srgb && options.components.empty()) {
        request.options.components = finished_channels(destination.extension());
        request.drops_channels = !request.options.components.empty();
    }
    Conversion conversion;
    conversion.reading.coded = true;
    conversion.extensions = coded_extensions;
    conversion.decoding = request.options;
    conversion.convert = [&](const Frame& frame, Workbench& bench) { return decode_frame(request, frame, bench); };
    run_pipeline(settings, files.input, destination, sequence, conversion);
}

}  // namespace pelwave::cli
