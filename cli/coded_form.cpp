#include "coded_form.hpp"

#include <fmt/core.h>

namespace pelwave::cli {

namespace {

/// What a folder and a pipe get without --to: boxes, unless the profile's files are bare.
std::string default_extension(const EncodeOptions& options, const std::string& coder) {
    const bool is_bare = !options.profile.empty() && options.container == Container::bare;
    const bool is_ht = coder.empty() ? options.coder == BlockCoder::ht : coder == "ht";
    return is_ht ? (is_bare ? ".jhc" : ".jph") : (is_bare ? ".j2c" : ".jp2");
}

void choose_form(EncodeOptions& options, const Destination& destination, const std::string& coder) {
    const std::string& output = destination.name();
    const std::string& extension = destination.extension();
    const bool names_ht = extension == ".jph" || extension == ".jhc";
    if (!names_ht && extension != ".jp2" && extension != ".j2k" && extension != ".j2c") {
        throw UsageError(output +
                         ": the output's name must end in .jph or .jhc (HTJ2K, in boxes or bare), in .jp2, .j2k or "
                         ".j2c (Part 1), or in / for a folder");
    }
    if (coder == "ht" && extension == ".jp2")
        throw UsageError(output + ": a .jp2 file cannot hold HTJ2K; name it .jph");
    if (coder == "mq" && names_ht) {
        throw UsageError(fmt::format("{}: {} stands for HTJ2K; name Part 1 .jp2 or .j2k", output, extension));
    }
    options.coder = names_ht || coder == "ht" ? BlockCoder::ht : BlockCoder::mq;
    options.container = extension == ".jph" ? Container::jph : extension == ".jp2" ? Container::jp2 : Container::bare;
}

}  // namespace

Destination coded_destination(const Files& files, const std::string& to, const std::string& coder,
                              EncodeOptions& options) {
    const std::string usual = default_extension(options, coder);
    Destination destination(files, to, {.folder = usual, .pipe = usual});
    choose_form(options, destination, coder);
    return destination;
}

}  // namespace pelwave::cli
