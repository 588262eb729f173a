#pragma once

#include <span>
#include <string>
#include <vector>

namespace pelwave::detail {

using Tokens = std::span<const std::string_view>;

bool is_word_character(char character);

/// Words and single marks of OpenCL C, without comments. They point into the text.
std::vector<std::string_view> tokens_of(std::string_view text);

/// Puts PW_READING_LOOP before each `for` whose body reads a picture, unless its author has spoken of unrolling.
std::string with_reading_loops_marked(std::string_view source);

}  // namespace pelwave::detail
