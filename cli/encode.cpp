#include "encode.hpp"
#include "common.hpp"

#include <charconv>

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

std::vector<std::string> read_documents(const std::vector<std::string>& files) {
    std::vector<std::string> documents;
    documents.reserve(files.size());
    for (const std::string& file : files) {
        about(file, [&] {
            InputStream stream(file);
            documents.push_back(stream.peek(stream.available(UINT64_MAX)));
        });
    }
    return documents;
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

}  // namespace pelwave::cli
