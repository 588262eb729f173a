#include <pelwave/text.hpp>

#include <algorithm>
#include <array>
#include <locale>

namespace pelwave {

CodePoint first_code_point(std::string_view utf8) {
    static const auto& decoder =
        std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
    std::array<char8_t, 4> bytes{};
    const std::size_t count = std::min(utf8.size(), bytes.size());
    utf8.copy(reinterpret_cast<char*>(bytes.data()), bytes.size());
    std::mbstate_t state{};
    char32_t value = 0;
    const char8_t* read = bytes.data();
    char32_t* written = &value;
    decoder.in(state, bytes.data(), bytes.data() + count, read, &value, &value + 1, written);
    // Older standard libraries let surrogates pass.
    if (written == &value || (value >= 0xD800 && value <= 0xDFFF)) return {};
    return {value, static_cast<std::size_t>(read - bytes.data())};
}

}  // namespace pelwave
