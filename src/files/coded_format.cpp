#include "files/coded_format.hpp"

#include <fmt/core.h>

namespace pelwave::detail::files {

namespace {

std::string extension_of(const CodedFormat& format) {
    if (format.coder == BlockCoder::ht) return format.in_boxes ? ".jph" : ".jhc";
    return format.in_boxes ? ".jp2" : ".j2c";
}

CodedFormat format_of(const Destination& destination, std::optional<BlockCoder> coder, Wrapper offered) {
    const std::string& output = destination.name();
    const std::string& extension = destination.extension();
    const bool names_ht = extension == ".jph" || extension == ".jhc";
    // Every JP2 file is a JPX file too.
    const bool names_jp2 = extension == ".jp2" || extension == ".jpx" || extension == ".jpf";
    if (!has_extension("name" + extension, coded_extensions)) {
        throw UsageError(
            output +
            ": the output's name must end in .jph or .jhc (HTJ2K, in boxes or bare), in .jp2, .jpx, .jpf, .j2k, "
            ".j2c or .jpc (Part 1), in " +
            (offered == Wrapper::tiff ? ".tif or .svs (a pyramid), .exr" : ".dcm") + " or .mxf, or in / for a folder");
    }
    if (coder == BlockCoder::ht && names_jp2)
        throw UsageError(fmt::format("{}: a {} file cannot hold HTJ2K; name it .jph", output, extension));
    if (coder == BlockCoder::mq && names_ht) {
        throw UsageError(fmt::format("{}: {} stands for HTJ2K; name Part 1 .jp2 or .j2k", output, extension));
    }
    return {names_ht || coder == BlockCoder::ht ? BlockCoder::ht : BlockCoder::mq, extension == ".jph" || names_jp2};
}

}  // namespace

CodedOutput coded_output(const RunNames& names, const FileOptions& options, CodedFormat usual, Wrapper offered) {
    usual.coder = options.coder.value_or(usual.coder);
    if (usual.coder == BlockCoder::mixed) throw UsageError("the block coder must be ht or mq");
    const std::string extension = extension_of(usual);
    const Destination destination(names, options.to, {.folder = extension, .pipe = extension});
    const std::string name = "name" + destination.extension();
    // Not every reader of TIFF knows HTJ2K.
    if (offered == Wrapper::tiff && has_extension(name, pyramid_extensions))
        return {destination, {options.coder.value_or(BlockCoder::mq), false, offered}};
    if (offered == Wrapper::tiff && destination.extension() == ".exr")
        return {destination, {usual.coder, false, Wrapper::exr}};
    if (destination.is_track()) {
        if (!destination.joins_frames())
            throw UsageError("an MXF track takes all the frames, so it is one file or a pipe");
        return {destination, {usual.coder, false, Wrapper::mxf}};
    }
    const auto first_input = [&] { return names.pairs.empty() ? names.input : names.pairs[0].input.string(); };
    if (offered == Wrapper::dicom &&
        (has_extension(name, dicom_extensions) || (lacks_extension(name) && is_dicom_file(first_input())))) {
        return {destination, {usual.coder, false, offered}};
    }
    return {destination, format_of(destination, options.coder, offered)};
}

}  // namespace pelwave::detail::files
