#include "image/kernel/outline.hpp"

#include <algorithm>
#include <utility>

namespace pelwave::detail {

namespace {

/// The indices of the tokens outside the preprocessor's lines.
std::vector<std::size_t> code_tokens(Outline& outline) {
    const std::vector<std::string_view>& tokens = outline.tokens;
    std::vector<std::size_t> code;
    bool is_directive = false;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const bool starts_line = index == 0 || (tokens[index - 1] != "\\" &&
                                                std::count(tokens[index - 1].data(), tokens[index].data(), '\n') > 0);
        if (starts_line) is_directive = tokens[index] == "#";
        if (!is_directive) code.push_back(index);
        if (starts_line && is_directive && index + 2 < tokens.size() && tokens[index + 1] == "define")
            outline.macros.insert(tokens[index + 2]);
    }
    return code;
}

/// Takes a declaration's tokens outside all brackets, up to its body or semicolon.
void add_declaration(Outline& outline, std::span<const std::size_t> own) {
    const auto text = [&](std::size_t token) { return outline.tokens[token]; };
    const auto is = [&](std::size_t back, std::string_view token) {
        return own.size() >= back && text(own[own.size() - back]) == token;
    };
    const auto equals = std::ranges::find(own, "=", text);
    if (equals == own.end() && own.size() >= 5 && is(3, "(") && is(2, ")") &&
        text(own[own.size() - 4]) != "__attribute__") {
        const std::size_t name = own[own.size() - 4];
        outline.functions.push_back({name, own.back()});
        outline.is_complete &= !outline.macros.contains(text(name));
        return;
    }
    const auto name_end = std::min(equals, std::ranges::find(own, "[", text));
    if (equals != own.end() && name_end != own.begin() && std::ranges::count(own, ",", text) == 0) {
        outline.constants.insert(text(name_end[-1]));
    } else if (own.size() > 1) {
        outline.is_complete = false;
    }
}

}  // namespace

Outline::Outline(std::string_view source) : text(source), tokens(tokens_of(source)) {
    std::vector<std::size_t> declaration;
    int depth = 0;
    for (const std::size_t index : code_tokens(*this)) {
        const std::string_view token = tokens[index];
        const bool opens = token == "(" || token == "[" || token == "{";
        depth -= token == ")" || token == "]" || token == "}" ? 1 : 0;
        if (depth == 0 && (token != "}" || !declaration.empty())) declaration.push_back(index);
        const bool begins_body = token == "{" && declaration.size() > 1 && tokens[declaration.end()[-2]] == ")";
        if (depth == 0 && (token == ";" || begins_body)) add_declaration(*this, std::exchange(declaration, {}));
        depth += opens ? 1 : 0;
    }
    // A member could share its name with something that is renamed.
    is_complete &= depth == 0 && declaration.empty() && std::ranges::count(tokens, "struct") == 0 &&
                   std::ranges::count(tokens, "union") == 0 && std::ranges::count(tokens, "typedef") == 0;
}

bool Outline::is_function(std::string_view name) const {
    return std::ranges::any_of(functions, [&](const Function& function) { return tokens[function.name] == name; });
}

bool Outline::is_member(std::size_t token) const {
    return (token > 0 && tokens[token - 1] == ".") ||
           (token > 1 && tokens[token - 2] == "-" && tokens[token - 1] == ">");
}

std::string Outline::rewritten(const std::map<std::size_t, std::string>& changes) const {
    std::string result;
    const char* copied = text.data();
    for (const auto& [token, replacement] : changes) {
        result.append(copied, tokens[token].data()).append(replacement);
        copied = tokens[token].data() + tokens[token].size();
    }
    return result.append(copied, text.data() + text.size());
}

}  // namespace pelwave::detail
