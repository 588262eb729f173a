#include "codestream/unread_boxes.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "geo/plain_name.hpp"

namespace pelwave::detail {

UnreadBoxes::Kind UnreadBoxes::kind_of(const BoxInfo& box) {
    static const std::map<std::string_view, const char*> names{
        {"xml ", "XML "},
        {"jp2i", "IPR "},
        {"lbl ", "label "},
        {"asoc", "association "},
        {"uinf", "UUID info "},
        {"url ", "URL "},
        {"ulst", "UUID list "},
        {"resd", "display resolution "},
        {"33c7a4d2-b81d-4723-a0ba-f1a3e097ad38", "IPTC UUID "},
        {"96a9f1f1-dc98-402d-a7ae-d68e34451809", "world file UUID "}};
    const bool is_uuid = box.type == "uuid" && !box.text.empty();
    if (const auto name = names.find(is_uuid ? box.text : box.type); name != names.end()) return {name->second, ""};
    if (is_uuid) return {"UUID ", fmt::format(" ({})", box.text)};
    return {"", fmt::format(" of type '{}'", plain_name(box.type))};
}

void UnreadBoxes::add(const BoxInfo& box) {
    constexpr std::size_t most_kinds = 16;
    Kind kind = kind_of(box);
    const auto known = std::ranges::find_if(
        kinds_, [&](const Kind& other) { return other.before == kind.before && other.after == kind.after; });
    if (known != kinds_.end()) {
        ++known->count;
    } else if (kinds_.size() < most_kinds) {
        kinds_.emplace_back(std::move(kind)).count = 1;
    } else {
        ++of_further_kinds_;
    }
}

std::vector<std::string> UnreadBoxes::names() const {
    std::vector<std::string> names;
    names.reserve(kinds_.size());
    for (const auto& [before, after, count] : kinds_) {
        names.push_back(count == 1 ? fmt::format("the {}box{}", before, after)
                                   : fmt::format("{} {}boxes{}", count, before, after));
    }
    if (of_further_kinds_ > 0) names.push_back(fmt::format("boxes of further kinds ({})", of_further_kinds_));
    return names;
}

}  // namespace pelwave::detail
