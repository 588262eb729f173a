#include "image/kernel/authors_source.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "image/kernel/outline.hpp"

namespace pelwave::detail {

namespace {

using Changes = std::map<std::size_t, std::string>;

/// Gives every helper the pixel's place as a first parameter. Returns whether the source asks for it at all.
bool pass_place_on(const Outline& outline, std::string_view kernel, Changes& changes) {
    const std::vector<std::string_view>& tokens = outline.tokens;
    const auto is_about_place = [](std::string_view token) {
        return token == "get_global_id" || token == "get_global_size" || token == "get_global_offset";
    };
    if (std::ranges::none_of(tokens, is_about_place)) return false;
    for (std::size_t index = 0; index + 3 < tokens.size(); ++index) {
        if (is_about_place(tokens[index])) changes[index] = fmt::format("pw_{}", tokens[index]);
        if (tokens[index] == kernel || !outline.is_called(index) || !outline.is_function(tokens[index])) continue;
        const bool is_declared = std::ranges::count(outline.functions, index, &Outline::Function::name) > 0;
        const bool is_void = tokens[index + 2] == "void" && tokens[index + 3] == ")";
        changes[index + 1] = fmt::format("({}pw_place{}", is_declared ? "PixelPlace " : "",
                                         is_void || tokens[index + 2] == ")" ? "" : ", ");
        if (is_void) changes[index + 2] = "";
    }
    return true;
}

/// The parameter becomes a table of bytes. Returns the statements that make the struct of it.
std::string unpack_struct(const Outline& outline, const Outline::Function& kernel, const Parameter& parameter,
                          Changes& changes) {
    const std::vector<std::string_view>& tokens = outline.tokens;
    std::size_t name = kernel.body - 2;
    while (tokens[name] != parameter.name || (tokens[name + 1] != "," && tokens[name + 1] != ")")) --name;
    for (std::size_t token = name; tokens[token] != ","; --token) changes[token] = "";
    changes[name] = fmt::format("{} pw_{}_bytes", parameter.type, parameter.name);
    const std::string pointer = parameter.type.substr(0, parameter.type.rfind(' ') + 1) + parameter.structure + "*";
    return fmt::format(
        " typedef char the_size_of_{0}_on_the_host_differs[sizeof({1}) == {2} ? 1 : -1]; {3} {0} = "
        "{4}({5})pw_{0}_bytes;",
        parameter.name, parameter.structure, struct_size_define(parameter),
        parameter.is_one_struct ? parameter.structure : pointer, parameter.is_one_struct ? "*" : "", pointer);
}

}  // namespace

std::string adapted_source(std::string_view source, const Signature& signature) {
    const Outline outline(source);
    const std::size_t name = std::ranges::find(outline.tokens, "PIXEL_KERNEL") - outline.tokens.begin() + 2;
    Changes changes{{name, std::string(pixel_function)}};
    const auto kernel = std::ranges::find(outline.functions, name, &Outline::Function::name);
    // Then the compiler has something to say.
    if (kernel == outline.functions.end() || outline.tokens[kernel->body] != "{") return outline.rewritten(changes);
    std::string start = "{";
    if (pass_place_on(outline, signature.function, changes)) {
        const std::vector<Parameter>& parameters = signature.parameters;
        auto leading = std::ranges::find(parameters, Role::output, &Parameter::role);
        if (leading == parameters.end()) leading = std::ranges::find(parameters, Role::input, &Parameter::role);
        start += fmt::format(" const PixelPlace pw_place = pw_place_of({0}->cursor, {0}->access);", leading->name);
    }
    for (const Parameter& parameter : signature.parameters) {
        if (!parameter.structure.empty()) start += unpack_struct(outline, *kernel, parameter, changes);
    }
    changes[kernel->body] = start;
    return outline.rewritten(changes);
}

std::string struct_size_define(const Parameter& parameter) {
    return "PW_BYTES_OF_" + parameter.name;
}

}  // namespace pelwave::detail
