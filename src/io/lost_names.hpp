#pragma once

#include <set>
#include <string>
#include <vector>

#include "io/rows.hpp"

namespace pelwave::detail {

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
