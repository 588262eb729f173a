#pragma once

#include <pugixml.hpp>

#include <string>
#include <string_view>
#include <vector>

// pugixml expands only XML's own entities, and never opens a file or an address.
namespace pelwave::detail {

/// Keeps comments and white space. Returns false for text that is not well-formed, or is nested past all reason.
bool load_xml(pugi::xml_document& document, std::string_view text, pugi::xml_encoding encoding = pugi::encoding_utf8);

/// In UTF-8.
std::string saved_xml(pugi::xml_document& document);

/// Without its namespace's prefix.
std::string_view local_name(pugi::xml_node node);

/// These go by local names.
std::vector<pugi::xml_node> children_named(pugi::xml_node parent, std::string_view name);
pugi::xml_node descendant_named(pugi::xml_node ancestor, std::string_view name);

/// Finite numbers between white space or commas. There are none if the text has anything else.
std::vector<double> numbers_in(std::string_view text);

std::string in_lower_case(std::string_view text);

}  // namespace pelwave::detail
