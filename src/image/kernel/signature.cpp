#include "image/kernel/signature.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "device/kernel_types.hpp"
#include "image/kernel/tokens.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// Sets the element and length of a type such as float4.
bool read_type(std::string_view type, Parameter& parameter) {
    using enum SampleType;
    for (const SampleType element : {u8, i8, u16, i16, u32, i32, i64, f32}) {
        for (const std::size_t length : {1, 2, 3, 4, 8, 16}) {
            if (!type.starts_with(kernel_type(element))) continue;
            if (type.substr(kernel_type(element).size()) != (length == 1 ? "" : std::to_string(length))) continue;
            parameter.element = element;
            parameter.length = length;
            return true;
        }
    }
    return false;
}

std::optional<Parameter> read_parameter(Tokens tokens, Tokens before) {
    for (const Role role : {Role::input, Role::output, Role::sum, Role::range, Role::int_range, Role::counts}) {
        if (tokens.size() == 4 && tokens[0] == macro_of(role) && tokens[1] == "(" && is_word_character(tokens[2][0]))
            return Parameter{role, std::string(tokens[2])};
    }
    std::optional<Parameter> parameter = read_data_parameter(tokens);
    if (!parameter || parameter->structure.empty()) return parameter;
    const std::string_view name = std::string_view(parameter->structure).substr(parameter->structure.rfind(' ') + 1);
    if (std::ranges::count(before, "struct") == 0 || std::ranges::count(before, name) == 0) return std::nullopt;
    if (parameter->role != Role::value) return parameter;
    parameter->role = Role::table;
    parameter->type = "__global const uchar*";
    return parameter;
}

}  // namespace

std::string_view macro_of(Role role) {
    return std::array{"INPUT", "OUTPUT", "SUM", "RANGE", "INT_RANGE", "COUNTS", "", "", ""}.at(
        static_cast<std::size_t>(role));
}

std::optional<Parameter> read_data_parameter(Tokens tokens) {
    if (tokens.size() < 2 || !is_word_character(tokens.back()[0])) return std::nullopt;
    Parameter parameter{Role::value, std::string(tokens.back())};
    std::vector<std::string_view> words(tokens.begin(), tokens.end() - 1);
    const auto take = [&](std::string_view word) { return std::erase(words, word) > 0; };
    // Whether a pointer itself is const makes no difference to its caller.
    if (words.back() == "const") words.pop_back();
    const bool is_const = take("const");
    const bool is_global = take("__global") || take("global");
    const bool is_constant = take("__constant") || take("constant");
    const bool is_pointer = take("*");
    const bool is_volatile = take("volatile");
    const bool is_struct = take("struct");
    const bool is_unsigned = take("unsigned");
    take("restrict");
    if (is_unsigned && words.empty()) words = {"int"};
    if (words.size() != 1 || is_pointer != (is_global || is_constant)) return std::nullopt;
    parameter.type = fmt::format("{}{}", is_unsigned ? "u" : is_struct ? "struct " : "", words[0]);
    if (!read_type(parameter.type, parameter)) {
        parameter.structure = std::exchange(parameter.type, "uchar");
        parameter.is_one_struct = !is_pointer;
    }
    if (!is_pointer) return parameter;
    parameter.role = is_global && !is_const ? Role::buffer : Role::table;
    parameter.type = fmt::format("{} {}{}{}*", is_global ? "__global" : "__constant", is_const ? "const " : "",
                                 is_volatile ? "volatile " : "", parameter.type);
    return parameter;
}

Signature read_signature(std::string_view source, std::string_view source_name) {
    const std::vector<std::string_view> tokens = tokens_of(source);
    const auto refuse = [&](std::string_view token, std::string_view message) {
        fail(ErrorKind::argument, "{}:{}: {}", source_name, 1 + std::count(source.data(), token.data(), '\n'), message);
    };
    constexpr std::string_view form = "PIXEL_KERNEL void name(Position at, INPUT(a), OUTPUT(b))";
    const auto mark = std::find(tokens.begin(), tokens.end(), "PIXEL_KERNEL");
    if (mark == tokens.end()) fail(ErrorKind::argument, "{} has no function of the form {}", source_name, form);
    if (const auto second = std::find(mark + 1, tokens.end(), *mark); second != tokens.end()) {
        refuse(*second, "a source has one PIXEL_KERNEL, and this is a second");
    }
    auto next = mark + std::min<std::ptrdiff_t>(4, tokens.end() - mark);
    if (next != tokens.end() && *next == "const") ++next;
    if (tokens.end() - next < 3 || mark[1] != "void" || mark[3] != "(" || *next != "Position") {
        refuse(*mark, fmt::format("the function must have the form {}", form));
    }

    Signature signature{std::string(mark[2]), {}};
    for (next += 2; *next == ",";) {
        const auto first = ++next;
        for (int depth = 0; next != tokens.end() && (depth > 0 || (*next != "," && *next != ")")); ++next) {
            depth += *next == "(" ? 1 : *next == ")" ? -1 : 0;
        }
        if (next == tokens.end()) refuse(*mark, "the list of parameters does not end");
        const std::optional<Parameter> parameter = read_parameter({first, next}, {tokens.begin(), mark});
        if (!parameter) {
            refuse(*first,
                   "a parameter is INPUT(name), OUTPUT(name), a reduction, a number or vector such as float4, "
                   "a struct, or a __global or __constant pointer to those");
        } else if (std::ranges::count(signature.parameters, parameter->name, &Parameter::name) > 0) {
            refuse(*first, fmt::format("two parameters are named {}", parameter->name));
        } else {
            signature.parameters.push_back(*parameter);
        }
    }
    if (std::ranges::none_of(signature.parameters, &Parameter::is_picture)) {
        refuse(*mark, "the function needs an INPUT or an OUTPUT");
    }
    return signature;
}

}  // namespace pelwave::detail
