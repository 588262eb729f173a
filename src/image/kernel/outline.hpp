#pragma once

#include <map>
#include <set>
#include <string>

#include "image/kernel/tokens.hpp"

namespace pelwave::detail {

/// What an author's source declares outside its functions. It points into the source.
struct Outline {
    explicit Outline(std::string_view source);

    struct Function {
        /// Among the tokens. The parameters' bracket follows.
        std::size_t name;
        /// Its opening brace, or the semicolon of a prototype.
        std::size_t body;
    };

    std::string_view text;
    std::vector<std::string_view> tokens;
    std::vector<Function> functions;
    std::set<std::string_view> constants;
    std::set<std::string_view> macros;
    /// Whether those are all the names, so that renaming them lets two sources share a program.
    bool is_complete = true;

    [[nodiscard]] bool is_function(std::string_view name) const;
    /// Whether the token follows a dot or an arrow, as a swizzle does.
    [[nodiscard]] bool is_member(std::size_t token) const;
    [[nodiscard]] bool is_called(std::size_t token) const {
        return token + 1 < tokens.size() && tokens[token + 1] == "(";
    }

    /// The source with these tokens replaced.
    [[nodiscard]] std::string rewritten(const std::map<std::size_t, std::string>& changes) const;
};

}  // namespace pelwave::detail
