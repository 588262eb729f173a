#pragma once

#include <algorithm>
#include <functional>
#include <optional>

namespace pelwave::detail {

/// Looks for the largest setting whose excess is not above 0, where each try is costly and the excess rises with the
/// setting, though not smoothly.
class Search {
public:
    /// `slope` is about how fast the excess rises. An excess from minus `tolerance` to 0 ends the search.
    Search(double first, double least, double most, double slope, double tolerance)
        : setting_(std::clamp(first, least, most)), least_(least), most_(most), slope_(slope), tolerance_(tolerance) {}

    /// What to try next.
    [[nodiscard]] double setting() const { return setting_; }
    [[nodiscard]] double slope() const { return slope_; }
    /// The excess in the middle of those that it `accepts`.
    [[nodiscard]] double aim() const { return -tolerance_ / 2; }
    [[nodiscard]] bool accepts(double excess) const { return excess <= 0 && excess >= -tolerance_; }

    /// Takes the excess of that try. Returns false if it is the result, whose excess is above 0 only if that of `least`
    /// is.
    bool goes_on(double excess);

    void run(const std::function<double(double)>& excess_at) {
        while (goes_on(excess_at(setting_))) {
        }
    }

private:
    struct Try {
        double setting;
        double excess;
    };

    double setting_;
    double least_;
    double most_;
    double slope_;
    double tolerance_;
    std::optional<Try> under_;
    std::optional<Try> over_;
    int strides_ = 0;
    int narrowings_ = 0;
};

}  // namespace pelwave::detail
