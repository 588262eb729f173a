#include <algorithm>

#include <pelwave/exr.hpp>
#include "files/coded_format.hpp"
#include "files/encode_frame.hpp"
#include "files/engine.hpp"
#include "files/messages.hpp"

namespace pelwave::detail::files {

namespace {

/// Known without opening a device. 0 stands for all of a device's memory.
std::uint64_t least_memory_budget(const FileOptions& options) {
    if (options.devices.empty()) return options.device_options.memory_budget;
    std::uint64_t least = UINT64_MAX;
    for (const Device& device : options.devices) least = std::min(least, device.memory_use().budget);
    return least;
}

FileReport encode_all(const RunNames& names, EncodeOptions encoding, const FileOptions& options) {
    const bool is_raw_profile = !encoding.profile.empty() && encoding.container == Container::bare;
    const CodedOutput output = coded_output(names, options, {encoding.coder, !is_raw_profile}, Wrapper::tiff);
    const Wrapper wrapper = output.format.wrapper;
    encoding.container = output.format.container();
    if (options.rate.is_known()) encoding.fps = options.rate.value();
    // Not every reader of MXF knows HTJ2K.
    const bool is_plain_track = wrapper == Wrapper::mxf && encoding.profile.empty();
    encoding.coder = is_plain_track ? options.coder.value_or(BlockCoder::mq) : output.format.coder;
    if (wrapper == Wrapper::mxf && encoding.profile.starts_with("dci"))
        encoding.fit = encoding.fit.value_or(Fit::automatic);
    // All frames of a track have one main header, which a rate tells the encoder.
    if (is_plain_track) encoding.fps = encoding.fps.value_or(24);
    if (wrapper == Wrapper::exr) validate_usage(ExrOptions(), encoding = exr_encode_options(encoding));

    std::optional<PyramidOptions> pyramid;
    if (wrapper == Wrapper::tiff) {
        pyramid = {std::exchange(encoding.tile, std::nullopt).value_or(PyramidOptions().tile),
                   output.destination.extension() == ".svs"};
        validate_usage(*pyramid, encoding);
    }
    validate_usage(encoding);
    if (options.interleaved || options.byte_order)
        throw UsageError("interleaved and byte_order are for decoding; a raw input has them in its layout");
    if (options.raw) {
        validate_usage(*options.raw);
        if (has_extension(names.input, picture_extensions))
            throw UsageError(names.input + ": this format has a header, and the option raw does not apply");
    }
    const EncodeSettings settings{options.rate,
                                  least_memory_budget(options),
                                  {options.partial},
                                  !encoding.input_colour.empty(),
                                  encoding.coder,
                                  pyramid,
                                  wrapper == Wrapper::exr,
                                  encoding.container != Container::bare && is_lossless(encoding)};
    const Conversion conversion{
        .formats = {.pictures = true, .raw = options.raw},
        .codec = {.encoding = encoding},
        .convert = [&](const InputFrame& frame, Worker& worker) { return encode_frame(settings, frame, worker); }};
    return run_engine(names, output.destination, options, conversion);
}

}  // namespace

}  // namespace pelwave::detail::files

namespace pelwave {

FileReport encode_files(const std::filesystem::path& input, const std::filesystem::path& output,
                        const EncodeOptions& encoding, const FileOptions& options) {
    return detail::files::encode_all({input, output}, encoding, options);
}

FileReport encode_files(const std::vector<FilePair>& pairs, const EncodeOptions& encoding, const FileOptions& options) {
    return pairs.empty() ? FileReport() : detail::files::encode_all({.pairs = pairs}, encoding, options);
}

}  // namespace pelwave
