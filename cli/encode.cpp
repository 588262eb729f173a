#include "encode.hpp"

#include <charconv>

#include "coded_form.hpp"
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
    const Destination destination = coded_destination(files, sequence.to, coder, options);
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
