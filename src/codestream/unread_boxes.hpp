#pragma once

#include <string>
#include <vector>

#include <pelwave/inspect.hpp>

namespace pelwave::detail {

/// Counts the boxes that decoding neither uses nor carries, by kind, for `Metadata::unread`.
class UnreadBoxes {
public:
    void add(const BoxInfo& box);

    /// Such as "2 XML boxes". There are few, however many kinds the file has.
    [[nodiscard]] std::vector<std::string> names() const;

private:
    struct Kind {
        /// The words around "box".
        std::string before;
        std::string after;
        std::size_t count = 0;
    };

    static Kind kind_of(const BoxInfo& box);

    std::vector<Kind> kinds_;
    std::size_t of_further_kinds_ = 0;
};

}  // namespace pelwave::detail
