#include "reports.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "../common.hpp"

namespace pelwave::cli {

namespace {

bool header_allows(Interlacing header, FieldVerdict verdict) {
    if (header == Interlacing::unknown || header == Interlacing::mixed) return true;
    switch (verdict) {
        case FieldVerdict::progressive: return header == Interlacing::progressive;
        case FieldVerdict::top_first: return header == Interlacing::top_first;
        case FieldVerdict::bottom_first: return header == Interlacing::bottom_first;
        case FieldVerdict::telecine:
        case FieldVerdict::field_shifted: return header != Interlacing::progressive;
        case FieldVerdict::mixed: return false;
        case FieldVerdict::undetermined: break;
    }
    return true;
}

double rounded(double value, double steps) {
    return std::round(value * steps) / steps;
}

Json with_finding(Json object, const FieldFinding& finding) {
    object["verdict"] = to_string(finding.verdict);
    object["confidence"] = rounded(finding.confidence, 1e3);
    return object;
}

}  // namespace

std::vector<std::string> ClipFields::notes() const {
    const FieldVerdict verdict = report.clip.verdict;
    std::vector<std::string> all;
    if (!header_allows(header, verdict)) {
        all.push_back(fmt::format("the header disagrees: it says {}, but the frames are {}", to_string(header),
                                  to_string(verdict)));
    }
    if (verdict == FieldVerdict::undetermined) {
        all.emplace_back(measures.size() < 2 ? "one frame cannot tell combing from fine stripes"
                                             : "the frames show no motion that tells their fields' order");
    }
    return all;
}

void print_fields_table(const ClipFields& clip, bool each_frame) {
    const FieldReport& report = clip.report;
    fmt::print("{}: {}, confidence {:.2f}\n{} {} of {}x{}, on {}\n", printable(clip.name),
               to_string(report.clip.verdict), report.clip.confidence, report.frames.size(),
               report.frames.size() == 1 ? "frame" : "frames", clip.shape.extent.width, clip.shape.extent.height,
               clip.device);
    for (const std::string& note : clip.notes()) fmt::print("note: {}\n", note);
    if (clip.mapped_frame) fmt::print("the map shows frame {}\n", *clip.mapped_frame);
    fmt::print("\n{:>7} {:>7}  {:<13}  confidence\n", "first", "last", "verdict");
    for (const auto& [first, last, finding] : report.ranges) {
        fmt::print("{:>7} {:>7}  {:<13}  {:>10.2f}\n", first, last, to_string(finding.verdict), finding.confidence);
    }
    if (!each_frame) return;
    fmt::print("\n{:>7}  {:<13}  confidence  difference\n", "frame", "verdict");
    for (std::size_t frame = 0; frame < report.frames.size(); ++frame) {
        fmt::print("{:>7}  {:<13}  {:>10.2f}  {:>10.5f}\n", frame, to_string(report.frames[frame].verdict),
                   report.frames[frame].confidence, clip.measures[frame].difference);
    }
}

void print_fields_json(const ClipFields& clip) {
    Json json = with_finding({{"file", clip.name}}, clip.report.clip);
    json.update({{"device", clip.device},
                 {"width", clip.shape.extent.width},
                 {"height", clip.shape.extent.height},
                 {"header", to_string(clip.header)},
                 {"notes", clip.notes()},
                 {"map_frame", clip.mapped_frame ? Json(*clip.mapped_frame) : Json()}});
    for (const auto& [first, last, finding] : clip.report.ranges) {
        json["ranges"].push_back(with_finding({{"first", first}, {"last", last}}, finding));
    }
    for (std::size_t frame = 0; frame < clip.measures.size(); ++frame) {
        Json entry = with_finding({{"frame", frame}}, clip.report.frames[frame]);
        entry["difference"] = rounded(clip.measures[frame].difference, 1e6);
        json["frames"].push_back(std::move(entry));
    }
    print_json(json);
}

void print_fields_csv(const ClipFields& clip) {
    fmt::print("frame,verdict,confidence,difference\n");
    for (std::size_t frame = 0; frame < clip.measures.size(); ++frame) {
        const FieldFinding& finding = clip.report.frames[frame];
        fmt::print("{},{},{:.3f},{:.6f}\n", frame, to_string(finding.verdict), finding.confidence,
                   clip.measures[frame].difference);
    }
}

}  // namespace pelwave::cli
