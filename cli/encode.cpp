#include "encode.hpp"

#include <charconv>

#include <fmt/core.h>

#include "encode_frame.hpp"
#include "pipeline.hpp"
#include "sequence_flags.hpp"

namespace pelwave::cli {

namespace {

constexpr std::array<std::pair<const char*, bool BlockStyle::*>, 6> named_styles{
    {{"bypass", &BlockStyle::bypass},
     {"reset", &BlockStyle::reset},
     {"terminate", &BlockStyle::terminate_each_pass},
     {"causal", &BlockStyle::causal},
     {"predictable", &BlockStyle::predictable_termination},
     {"segmentation", &BlockStyle::segmentation_symbols}}};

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

std::vector<std::string> style_names() {
    std::vector<std::string> names(named_styles.size());
    std::transform(named_styles.begin(), named_styles.end(), names.begin(), [](const auto& s) { return s.first; });
    return names;
}

void add_styles(BlockStyle& style, const std::vector<std::string>& names) {
    for (const auto& [name, flag] : named_styles) style.*flag |= std::count(names.begin(), names.end(), name) > 0;
}

std::vector<double> parse_bpp(const std::vector<std::string>& rates) {
    std::vector<double> numbers;
    for (const std::string& rate : rates) {
        double& number = numbers.emplace_back(lossless_bpp);
        if (rate == "lossless" && &rate == &rates.back()) continue;
        const auto [end, problem] = std::from_chars(rate.data(), rate.data() + rate.size(), number);
        if (problem == std::errc() && end == rate.data() + rate.size() && number < lossless_bpp) continue;
        throw UsageError("--bpp takes numbers such as 0.5,2 and at their end the word lossless, not '" + rate + "'");
    }
    return numbers;
}

void encode(const Settings& settings, const Files& files, const SequenceOptions& sequence, EncodeOptions options,
            const std::string& coder) {
    const std::string usual = default_extension(options, coder);
    const Destination destination(files, sequence.to, {.folder = usual, .pipe = usual});
    choose_form(options, destination, coder);
    const Ratio rate = parse_rate(sequence.fps);
    if (rate.is_known()) options.fps = static_cast<double>(rate.numerator) / rate.denominator;
    as_usage([&] { validate(options); });
    Conversion conversion{
        .reading = {.pictures = true, .raw = raw_layout(sequence.raw)},
        .extensions = picture_extensions,
        .encoding = options,
        .convert = [&](const Frame& frame, Workbench& bench) { return encode_frame(frame, bench, settings, rate); }};
    if (conversion.reading.raw) {
        if (has_extension(files.input, picture_extensions)) {
            throw UsageError(files.input + ": this form has a header, and the flags of raw samples do not apply");
        }
        conversion.extensions.insert(conversion.extensions.end(), raw_extensions.begin(), raw_extensions.end());
    }
    run_pipeline(settings, files.input, destination, sequence, conversion);
}

}  // namespace pelwave::cli
