#include "image/kernel/program_text.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "device/kernel_sources.hpp"

namespace pelwave::detail {

namespace {

std::string list_macro(const char* name, const Signature& signature, std::initializer_list<Role> roles) {
    std::string text = fmt::format("#define {}(APPLY)", name);
    for (const Parameter& parameter : signature.parameters) {
        if (std::ranges::count(roles, parameter.role) > 0) text += fmt::format(" APPLY({})", parameter.name);
    }
    return text + "\n";
}

/// What entry.cl needs to know about the function, with its prototype.
std::string call_macros(const Signature& signature) {
    std::string prototype;
    std::string values;
    std::string call;
    for (const Parameter& parameter : signature.parameters) {
        const std::string& name = parameter.name;
        if (parameter.is_numbers()) {
            prototype += ", " + parameter.type;
            values += fmt::format(", {} pw_{}_value", parameter.type, name);
            call += fmt::format(", pw_{}_value", name);
        } else if (parameter.is_picture()) {
            prototype += fmt::format(", INPUT({})", name);
            call += fmt::format(", pw_{0}_memory, &pw_{0}_state", name);
        } else {
            const Role role = parameter.role;
            prototype += role == Role::sum ? ", PixelSum*" : role == Role::counts ? ", PixelCounts*" : ", PixelRange*";
            call += fmt::format(", &pw_{}_state", name);
        }
    }
    using enum Role;
    return list_macro("EACH_PICTURE", signature, {input, output}) + list_macro("EACH_INPUT", signature, {input}) +
           list_macro("EACH_OUTPUT", signature, {output}) + list_macro("EACH_SUM", signature, {sum}) +
           list_macro("EACH_RANGE", signature, {range, int_range}) + list_macro("EACH_COUNTS", signature, {counts}) +
           list_macro("EACH_REDUCTION", signature, {sum, range, int_range, counts}) +
           fmt::format(
               "#define VALUE_PARAMETERS {}\n#define CALL_PIXEL_FUNCTION pw_pixel_function(cursor.at{})\n"
               "INLINE void pw_pixel_function(Position{});\n",
               values, call, prototype);
}

}  // namespace

std::string authors_text(const KernelOptions& options, const std::string& source) {
    std::string text;
    // The blank line keeps a value's last backslash from joining the next line.
    for (const auto& [name, value] : options.defines) text += fmt::format("#define {} {}\n\n", name, value);
    return text + fmt::format("#line 1 \"{}\"\n{}\n", options.name, source);
}

std::string define_options(const KernelOptions& options) {
    std::string text;
    for (const auto& [name, value] : options.defines) text += fmt::format(" -D{}={}", name, value);
    return text;
}

std::string general_definitions(const Signature& signature) {
    std::string text;
    const auto define = [&](const std::string& name, const std::string& value) {
        text += fmt::format("#define {} {}\n", name, value);
    };
    for (const char* name : {"SPECIALISED", "PAIRED_X", "PAIRED_Y", "WINDOWED", "CHECK_READS"}) define(name, "0");
    for (const char* name : {"RUN", "RUN_ROWS", "KEEPS_NANS", "HAS_FOOTPRINT", "PIXELS_PER_CALL"}) define(name, "1");
    for (int axis = 0; axis < 3; ++axis)
        define(fmt::format("HALO_{}", "XYZ"[axis]), fmt::format("cursor->halo[{}]", axis));
    for (const Parameter& picture : signature.parameters) {
        if (!picture.is_picture()) continue;
        const std::string own = fmt::format("pw_{}_", picture.name);
        const bool is_output = picture.role == Role::output;
        define(own + "Memory", is_output ? "__global uchar*" : "__global const uchar*");
        define(own + "is_output", is_output ? "1" : "0");
        for (const char* name : {"halvings_x", "halvings_y", "image_axes", "pixel_unit", "run_unit"})
            define(own + name, "0");
        for (const char* name : {"greys", "is_wide"}) define(own + name, "1");
    }
    return text;
}

std::string program_text(const Signature& signature, const std::string& definitions, const std::string& authors_part,
                         std::span<const Link> links) {
    SourceBuilder source;
    source.include("device/prelude.cl").append(definitions).include("image/kernel/common.cl");
    const auto add_picture = [&](const std::string& name) {
        source.append(fmt::format("#define OWN(part) pw_{}_##part\n", name))
            .include("image/kernel/picture_template.cl");
    };
    for (const Parameter& parameter : signature.parameters) {
        if (parameter.is_picture()) add_picture(parameter.name);
    }
    for (const Link& link : links) add_picture(link.name);
    if (std::ranges::any_of(signature.parameters, &Parameter::is_reduction)) {
        // Half of the local memory that every device has.
        constexpr std::ptrdiff_t local_bins = 4096;
        const std::ptrdiff_t histograms = std::ranges::count(signature.parameters, Role::counts, &Parameter::role);
        source.append(fmt::format("#define REDUCES 1\n#define LOCAL_BINS {}\n",
                                  local_bins / std::max<std::ptrdiff_t>(histograms, 1)));
        source.include("image/kernel/reductions.cl");
    }
    return source.append(call_macros(signature)).include("image/kernel/entry.cl").append(authors_part).text();
}

}  // namespace pelwave::detail
