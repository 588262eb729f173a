#include "device/kernel_sources.hpp"

#include <algorithm>

#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

std::string_view embedded_text(std::string_view name) {
    for (const EmbeddedFile& file : embedded_files()) {
        if (file.name == name) return file.text;
    }
    fail(ErrorKind::device, "the kernel file {} is not part of this build", name);
}

}  // namespace

SourceBuilder& SourceBuilder::include(std::string_view name) {
    if (!name.ends_with("_template.cl") && !seen_.insert(name).second) return *this;
    constexpr std::string_view directive = "#include \"";
    const auto mark_line = [&](int number) { text_ += fmt::format("#line {} \"{}\"\n", number, name); };

    mark_line(1);
    std::string_view text = embedded_text(name);
    for (int number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        if (line.starts_with(directive)) {
            include(line.substr(directive.size(), line.rfind('"') - directive.size()));
            mark_line(number + 1);
        } else {
            text_.append(line == "#pragma once" ? "" : line).push_back('\n');
        }
    }
    return *this;
}

SourceBuilder& SourceBuilder::append(std::string_view text) {
    text_ += text;
    return *this;
}

std::string expanded_source(std::string_view name) {
    return SourceBuilder().include("device/prelude.cl").include(name).text();
}

}  // namespace pelwave::detail
