#include "device/kernel_sources.hpp"

#include <algorithm>
#include <set>

#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

std::string_view embedded_text(std::string_view name) {
    for (const EmbeddedFile& file : embedded_files()) {
        if (file.name == name) return file.text;
    }
    fail(ErrorKind::device, "the kernel file {} is not part of this build", name);
}

void expand(std::string_view name, std::set<std::string_view>& seen, std::string& source) {
    if (!seen.insert(name).second) return;
    constexpr std::string_view directive = "#include \"";
    const auto mark_line = [&](int number) { source += fmt::format("#line {} \"{}\"\n", number, name); };

    mark_line(1);
    std::string_view text = embedded_text(name);
    for (int number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(text.size(), line.size() + 1));
        if (line.starts_with(directive)) {
            expand(line.substr(directive.size(), line.rfind('"') - directive.size()), seen, source);
            mark_line(number + 1);
        } else {
            source.append(line == "#pragma once" ? "" : line).push_back('\n');
        }
    }
}

}  // namespace

std::string expanded_source(std::string_view name) {
    std::set<std::string_view> seen;
    std::string source;
    expand("device/prelude.cl", seen, source);
    expand(name, seen, source);
    return source;
}

}  // namespace pelwave::detail
