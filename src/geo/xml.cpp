#include "geo/xml.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <sstream>

#include "geo/xml_text.hpp"

namespace pelwave::detail {

namespace {

/// pugixml parses without recursion, but removes nodes with it.
struct DepthCheck final : pugi::xml_tree_walker {
    bool for_each(pugi::xml_node& /*node*/) override { return depth() < 256; }
};

}  // namespace

bool load_xml(pugi::xml_document& document, std::string_view text, pugi::xml_encoding encoding) {
    DepthCheck check;
    return document.load_buffer(text.data(), text.size(), pugi::parse_full | pugi::parse_ws_pcdata, encoding) &&
           document.traverse(check);
}

std::string saved_xml(pugi::xml_document& document) {
    if (const pugi::xml_node first = document.first_child(); first.type() == pugi::node_declaration)
        first.attribute("encoding").set_value("UTF-8");
    std::ostringstream text;
    document.save(text, "", pugi::format_raw | pugi::format_no_declaration, pugi::encoding_utf8);
    return std::move(text).str();
}

std::string xml_in_utf8(std::string bytes) {
    // The declaration tells the encoding, so text that is UTF-8 already is not parsed.
    pugi::xml_document document;
    const std::size_t start = std::min<std::size_t>(bytes.size(), 128);
    if (document.load_buffer(bytes.data(), start).encoding != pugi::encoding_utf8 &&
        load_xml(document, bytes, pugi::encoding_auto)) {
        return saved_xml(document);
    }
    return bytes.erase(bytes.find_last_not_of('\0') + 1);
}

std::string_view local_name(pugi::xml_node node) {
    const std::string_view name = node.name();
    return name.substr(name.find(':') + 1);
}

std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name) {
    std::vector<pugi::xml_node> found;
    for (const pugi::xml_node child : parent) {
        if (local_name(child) == name) found.push_back(child);
    }
    return found;
}

pugi::xml_node descendant_named(pugi::xml_node ancestor, std::string_view name) {
    return ancestor.find_node([&](pugi::xml_node node) { return local_name(node) == name; });
}

std::vector<double> numbers_in(std::string_view text) {
    constexpr std::string_view separators = " \t\r\n,";
    std::vector<double> numbers;
    for (std::size_t start = 0; (start = text.find_first_not_of(separators, start)) != std::string_view::npos;) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        double& number = numbers.emplace_back();
        const auto read =
            std::from_chars(text.data() + start + (text[start] == '+' ? 1 : 0), text.data() + end, number);
        if (read.ec != std::errc() || read.ptr != text.data() + end || !std::isfinite(number)) return {};
        start = end;
    }
    return numbers;
}

std::string in_lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return lower;
}

}  // namespace pelwave::detail
