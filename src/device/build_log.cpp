#include "device/build_log.hpp"

#include <algorithm>
#include <cstdio>
#include <iomanip>
#include <sstream>

#include <fmt/core.h>

namespace pelwave::detail {

namespace {

/// NVIDIA's compiler ignores #line, and counts the lines of the whole program as those of <kernel>.
std::string with_true_line(const std::string& error, const std::string& source) {
    int number = 0;
    int length = 0;
    if (std::sscanf(error.c_str(), "<kernel>:%9d%n", &number, &length) != 1) return error;
    std::istringstream lines(source);
    std::string file = "<kernel>";
    int own_number = 1;
    for (std::string line; --number > 0 && std::getline(lines, line);) {
        std::istringstream words(line);
        if (std::string first; words >> first && first == "#line") {
            words >> own_number >> std::quoted(file);
        } else {
            ++own_number;
        }
    }
    return fmt::format("{}:{}{}", file, own_number, error.substr(length));
}

}  // namespace

std::string errors_in(std::string log, const std::string& source) {
    std::istringstream lines(log);
    std::string errors;
    int count = 0;
    for (std::string line; count < 5 && std::getline(lines, line);) {
        if (line.find("error:") != std::string::npos)
            errors += (count++ == 0 ? "" : "; ") + with_true_line(line, source);
    }
    std::replace(log.begin(), log.end(), '\n', ' ');
    return count > 0 ? errors : log;
}

}  // namespace pelwave::detail
