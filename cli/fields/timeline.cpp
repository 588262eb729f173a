#include <algorithm>
#include <array>
#include <set>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "../common.hpp"
#include "reports.hpp"

namespace pelwave::cli {

namespace {

constexpr double plot_left = 60;
constexpr double plot_width = 880;
constexpr double curve_height = 90;

/// Told apart by colour-blind readers too.
const char* colour_of(FieldVerdict verdict) {
    constexpr std::array colours{"#009e73", "#d55e00", "#cc79a7", "#0072b2", "#e69f00", "#000000", "#cccccc"};
    return colours.at(static_cast<std::size_t>(verdict));
}

/// Markup, control characters and bytes that are not UTF-8 would each spoil the file.
std::string xml_text(const std::string& text) {
    std::string escaped;
    for (const char c : printable(text))
        escaped += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
    return escaped;
}

std::string svg_label(double x, double y, const std::string& text, const char* anchor = "start") {
    return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'>{}</text>\n", x, y, anchor, xml_text(text));
}

std::string svg_box(double x, double y, double width, double height, const char* fill) {
    return fmt::format("<rect x='{:.2f}' y='{}' width='{:.2f}' height='{}' fill='{}'/>\n", x, y, width, height, fill);
}

double place_of(double frame, std::size_t frames) {
    return plot_left + plot_width * frame / static_cast<double>(frames);
}

/// Frames that share a column of the plot show their least and their greatest value.
std::string svg_curve(double top, const std::string& title, const std::vector<double>& values, double most) {
    const std::size_t columns = std::min(values.size(), static_cast<std::size_t>(plot_width));
    std::string points;
    for (std::size_t column = 0; column < columns; ++column) {
        const auto start = [&](std::size_t index) { return values.begin() + index * values.size() / columns; };
        const auto [least, greatest] = std::minmax_element(start(column), start(column + 1));
        for (const double value : {*least, *greatest}) {
            points += fmt::format("{:.1f},{:.1f} ", place_of(static_cast<double>(column) + 0.5, columns),
                                  top + curve_height * (1 - value / most));
        }
    }
    return svg_label(plot_left, top - 6, title) + svg_box(plot_left, top, plot_width, curve_height, "#f2f2f2") +
           svg_label(plot_left - 6, top + 10, fmt::format("{:.2g}", most), "end") +
           svg_label(plot_left - 6, top + curve_height, "0", "end") +
           fmt::format("<polyline points='{}' fill='none' stroke='#222222'/>\n", points);
}

std::string svg_verdicts(double top, const FieldReport& report) {
    const auto place = [&](std::size_t frame) { return place_of(static_cast<double>(frame), report.frames.size()); };
    std::string svg;
    std::set<FieldVerdict> seen;
    for (const auto& [first, last, finding] : report.ranges) {
        svg += svg_box(place(first), top + 22, place(last + 1) - place(first), 30, colour_of(finding.verdict));
        if (!seen.insert(finding.verdict).second) continue;
        const double key = plot_left + 130 * static_cast<double>(seen.size() - 1);
        svg += svg_box(key, top, 12, 12, colour_of(finding.verdict)) +
               svg_label(key + 18, top + 11, std::string(to_string(finding.verdict)));
    }
    return svg;
}

std::string svg_frame_axis(double top, std::size_t frames) {
    // 1, 2, 5, 10, 20 and so on.
    std::size_t step = 1;
    for (int turn = 0; frames / step > 12; ++turn) step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
    std::string svg = svg_label(plot_left + plot_width / 2, top + 36, "frame", "middle");
    for (std::size_t frame = 0; frame < frames; frame += step) {
        const double x = place_of(static_cast<double>(frame) + 0.5, frames);
        svg += svg_box(x - 0.5, top, 1, 4, "#222222") + svg_label(x, top + 18, std::to_string(frame), "middle");
    }
    return svg;
}

}  // namespace

std::string timeline_svg(const ClipFields& clip) {
    const FieldReport& report = clip.report;
    std::vector<double> confidences(report.frames.size());
    std::vector<double> differences(report.frames.size());
    std::ranges::transform(report.frames, confidences.begin(), &FieldFinding::confidence);
    std::ranges::transform(clip.measures, differences.begin(), &FieldMeasures::difference);
    const std::string title =
        fmt::format("{}: {}, confidence {:.2f}", clip.name, to_string(report.clip.verdict), report.clip.confidence);
    return "<svg xmlns='http://www.w3.org/2000/svg' width='960' height='380' viewBox='0 0 960 380' "
           "font-family='sans-serif' font-size='13'>\n" +
           svg_box(0, 0, 960, 380, "#ffffff") + svg_label(plot_left, 24, title) + svg_verdicts(40, report) +
           svg_curve(120, "confidence", confidences, 1) +
           svg_curve(240, "mean field difference, as a fraction of the range", differences,
                     std::max(std::ranges::max(differences), 0.001)) +
           svg_frame_axis(240 + curve_height, report.frames.size()) + "</svg>\n";
}

}  // namespace pelwave::cli
