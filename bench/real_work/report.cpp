#include "report.hpp"

#include <cmath>
#include <cstdio>
#include <stdexcept>

#include <fmt/core.h>

namespace real_work {

namespace {

void print_cells(const Cells& cells) {
    std::string line = "|";
    for (const std::string& cell : cells) line += " " + cell + " |";
    print_line(line);
}

}  // namespace

void require(bool condition, const std::string& failure) {
    if (!condition) throw std::runtime_error(failure);
}

void Report::start_table(const std::string& title, const std::string& legend, const Cells& header) {
    print_line(fmt::format("\n## {}\n\n{}\n", title, legend));
    columns_ = header.size();
    Cells rule(columns_, "--:");
    rule.front() = "---";
    print_cells(header);
    print_cells(rule);
}

void Report::add_row(const std::string& name, const std::function<void(Cells&)>& measure) {
    Cells cells{name};
    try {
        measure(cells);
    } catch (const std::exception& error) {
        add_failure(name + ": " + error.what());
        cells.emplace_back("FAILED");
    }
    cells.resize(columns_);
    print_cells(cells);
    ++rows_;
}

void Report::add_failure(const std::string& failure) {
    fmt::print(stderr, "real_work: {}\n", failure);
    failures_.push_back(failure);
}

std::string Report::judge(const std::string& figure, bool is_met) {
    ++(is_met ? met_ : missed_);
    return figure + (is_met ? " met" : " MISSED");
}

std::string Report::judge_share(double share, double least) {
    return judge(format_share(share), share >= least);
}

int Report::finish() const {
    require(rows_ > 0, "no row was chosen");
    print_line(fmt::format("\nTargets met: {}. Missed: {}. Failures: {}.", met_, missed_, failures_.size()));
    for (const std::string& failure : failures_) print_line("- " + failure);
    return failures_.empty() ? 0 : 1;
}

std::string format_rate(double per_second) {
    return fmt::format("{:.{}f}", per_second, per_second < 100 ? 1 : 0);
}

std::string format_ms(double seconds) {
    return fmt::format("{:.{}f}", 1e3 * seconds, seconds < 0.01 ? 3 : 1);
}

std::string format_ratio(double ratio) {
    return fmt::format("{:.2f}x", ratio);
}

std::string format_share(double share) {
    // Rounded down, so that a miss never shows as its target.
    return fmt::format("{:.0f}%", std::floor(100 * share));
}

void print_line(const std::string& text) {
    fmt::print("{}\n", text);
    std::fflush(stdout);
}

}  // namespace real_work
