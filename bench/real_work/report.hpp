#pragma once

#include <functional>
#include <string>
#include <vector>

namespace real_work {

using Cells = std::vector<std::string>;

/// Throws, with the message, unless the condition holds.
void require(bool condition, const std::string& failure);

/// Prints Markdown tables row by row, and counts the targets that are met and the rows that fail.
class Report {
public:
    void start_table(const std::string& title, const std::string& legend, const Cells& header);

    /// `measure` adds the cells after the name. If it throws, the row keeps those that it has and the run goes on.
    void add_row(const std::string& name, const std::function<void(Cells&)>& measure);

    void add_failure(const std::string& failure);

    /// The figure, with whether it meets its target.
    std::string judge(const std::string& figure, bool is_met);
    std::string judge_share(double share, double least);

    /// Prints the totals and the failures, and gives the exit status.
    [[nodiscard]] int finish() const;

private:
    std::size_t columns_ = 0;
    std::size_t rows_ = 0;
    std::size_t met_ = 0;
    std::size_t missed_ = 0;
    std::vector<std::string> failures_;
};

std::string format_rate(double per_second);
std::string format_ms(double seconds);
std::string format_ratio(double ratio);
std::string format_share(double share);

/// A line of text that is seen at once, also through a pipe.
void print_line(const std::string& text);

}  // namespace real_work
