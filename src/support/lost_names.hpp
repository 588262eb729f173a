#pragma once

#include <algorithm>
#include <set>
#include <string>
#include <vector>

namespace pelwave::detail {

/// "A, B and C", cut off after a dozen.
inline std::string listed(const std::vector<std::string>& names) {
    const std::size_t shown = std::min<std::size_t>(names.size(), 12);
    std::string text;
    for (std::size_t i = 0; i < shown; ++i) text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + names[i];
    return shown == names.size() ? text : text + " and " + std::to_string(names.size() - shown) + " more";
}

/// Gathers what a reader neither uses nor carries, for one warning that names each thing once.
class LostNames {
public:
    void add(const std::string& name) {
        if (seen_.insert(name).second) names_.push_back(name);
    }

    void warn(std::vector<std::string>& warnings) const {
        if (!names_.empty()) warnings.push_back("not carried over: " + listed(names_));
    }

private:
    std::set<std::string> seen_;
    std::vector<std::string> names_;
};

}  // namespace pelwave::detail
