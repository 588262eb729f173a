#include "flags.hpp"

#include <cctype>
#include <charconv>

#include <fmt/core.h>

#include "commands.hpp"

namespace pelwave::cli {

Extent parse_extent(const std::string& text, const std::string& flag) {
    Extent extent;
    const char* const end = text.data() + text.size();
    const auto width = std::from_chars(text.data(), end, extent.width);
    if (width.ec == std::errc() && width.ptr != end && (*width.ptr == 'x' || *width.ptr == 'X')) {
        const auto height = std::from_chars(width.ptr + 1, end, extent.height);
        if (height.ec == std::errc() && height.ptr == end) return extent;
    }
    throw UsageError(fmt::format("{} takes WIDTHxHEIGHT, such as 64x64, not '{}'", flag, text));
}

Box parse_box(const std::string& text, const std::string& flag) {
    Box box;
    const char* next = text.data();
    const char* const end = next + text.size();
    for (std::size_t* field : {&box.x, &box.y, &box.width, &box.height}) {
        const auto [after, error] = std::from_chars(next, end, *field);
        if (error != std::errc()) break;
        if (field == &box.height && after == end && box.width > 0 && box.height > 0) return box;
        if (after == end || *after != ',') break;
        next = after + 1;
    }
    throw UsageError(
        fmt::format("{} takes X,Y,WIDTH,HEIGHT with a size above 0, such as 0,0,640,480, not '{}'", flag, text));
}

std::string without_leading_zeros(std::string number) {
    while (number.size() > 1 && number[0] == '0' && std::isdigit(static_cast<unsigned char>(number[1])) != 0)
        number.erase(0, 1);
    return number;
}

}  // namespace pelwave::cli
