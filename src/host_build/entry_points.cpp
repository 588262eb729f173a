#include "host_build/entry_points.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "image/kernel/tokens.hpp"

namespace pelwave::detail {

namespace {

constexpr auto entry_template = R"(
__attribute__((visibility("hidden"))) void ENTRY({kernel})(const void* const* pw_arguments,
                                                            const struct WorkRange* pw_range) {{
    {declarations}
    const struct WorkRange pw_own = *pw_range;
    struct WorkItem pw_item = {{{{0}}, {{pw_own.size[0], pw_own.size[1], pw_own.size[2]}}}};
    for (pw_item.id[2] = pw_own.begin[2]; pw_item.id[2] < pw_own.end[2]; ++pw_item.id[2])
        for (pw_item.id[1] = pw_own.begin[1]; pw_item.id[1] < pw_own.end[1]; ++pw_item.id[1])
            for (pw_item.id[0] = pw_own.begin[0]; pw_item.id[0] < pw_own.end[0]; ++pw_item.id[0])
                {kernel}(pw_item{names});
}}
)";

/// `parameters` are the tokens between the kernel's parentheses.
std::string entry_point(std::string_view kernel, Tokens parameters) {
    std::string declarations;
    std::string names;
    int index = 0;
    for (auto first = parameters.begin(); first < parameters.end(); ++index) {
        const auto end = std::find(first, parameters.end(), ",");
        // An argument need not be aligned as OpenCL's vectors are.
        declarations +=
            fmt::format("{0} = ((const struct __attribute__((packed)) {{ {0}; }}*)pw_arguments[{1}])->{2};\n",
                        fmt::join(first, end, " "), index, end[-1]);
        names += fmt::format(", {}", end[-1]);
        first = end == parameters.end() ? end : end + 1;
    }
    return fmt::format(entry_template, fmt::arg("kernel", kernel), fmt::arg("declarations", declarations),
                       fmt::arg("names", names));
}

}  // namespace

ProgramWithEntries add_entry_points(std::string_view preprocessed) {
    const std::vector<std::string_view> tokens = tokens_of(preprocessed);
    ProgramWithEntries program;
    std::string entries;
    const char* copied = preprocessed.data();
    const auto replace = [&](std::string_view token, std::string_view text) {
        program.source.append(copied, token.data()).append(text);
        copied = token.data() + token.size();
    };
    for (auto mark = tokens.begin(); (mark = std::find(mark, tokens.end(), "__kernel")) != tokens.end(); ++mark) {
        const auto name = std::find(mark, tokens.end(), "void") + 1;
        replace(*mark, "static inline __attribute__((always_inline))");
        replace(name[1], "(const struct WorkItem pw_item, ");
        entries += entry_point(*name, {name + 2, std::find(name, tokens.end(), ")")});
        program.kernels.emplace_back(*name);
    }
    program.source.append(copied, preprocessed.end()).append(entries);
    return program;
}

}  // namespace pelwave::detail
