#include "image/kernel/tokens.hpp"

#include <algorithm>
#include <cctype>

namespace pelwave::detail {

namespace {

/// Whether the statement that the tokens begin with reads a picture.
bool statement_reads(Tokens tokens) {
    int depth = 0;
    for (const std::string_view token : tokens) {
        if (token.starts_with("read") || token.starts_with("sample_") || token == "PASS") return true;
        depth += token == "(" || token == "{" ? 1 : token == ")" || token == "}" ? -1 : 0;
        if (depth <= 0 && (token == ";" || token == "}")) break;
    }
    return false;
}

}  // namespace

bool is_word_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

std::vector<std::string_view> tokens_of(std::string_view text) {
    std::vector<std::string_view> tokens;
    while (!text.empty()) {
        std::size_t length = 1;
        if (text.starts_with("//")) {
            length = std::min(text.find('\n'), text.size());
        } else if (text.starts_with("/*")) {
            length = std::min(text.find("*/", 2), text.size() - 2) + 2;
        } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0) {
            while (is_word_character(text[0]) && length < text.size() && is_word_character(text[length])) ++length;
            tokens.push_back(text.substr(0, length));
        }
        text.remove_prefix(length);
    }
    return tokens;
}

std::string with_reading_loops_marked(std::string_view source) {
    const std::vector<std::string_view> tokens = tokens_of(source);
    std::string marked;
    const char* copied = source.data();
    bool has_hint = false;
    for (std::size_t index = 0; index < tokens.size(); ++index) {
        const std::string_view token = tokens[index];
        if (token == "for" && !has_hint && statement_reads(Tokens(tokens).subspan(index))) {
            marked.append(copied, token.data()).append("PW_READING_LOOP ");
            copied = token.data();
        }
        if (token == "for" || token == "while") has_hint = false;
        has_hint |= token == "PW_READING_LOOP" || token.find("unroll") != std::string_view::npos ||
                    token.find("UNROLL") != std::string_view::npos;
    }
    return marked.append(copied, source.data() + source.size());
}

}  // namespace pelwave::detail
