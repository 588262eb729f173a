#include "summary.hpp"

#include <cmath>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "flag_advice.hpp"

namespace pelwave::cli {

namespace {

std::string largest_frame(const FileReport& totals) {
    if (!totals.frame_cap || !totals.is_sequence) return "";
    return fmt::format(", the largest frame {} of {} allowed", totals.largest_frame, *totals.frame_cap);
}

std::string verdict(const FileReport& totals) {
    if (!totals.least_psnr) return "";
    if (std::isinf(*totals.least_psnr)) return "; verified: exact";
    return fmt::format("; verified: PSNR {:.2f} dB{}", *totals.least_psnr, totals.frames > 1 ? " or more" : "");
}

}  // namespace

void summarise_conversion(const Settings& settings, const Files& files, const FileReport& report) {
    std::FILE* const stream = files.output == "-" ? stderr : stdout;
    const std::string device = report.frames_by_device.empty() ? "" : report.frames_by_device.begin()->first;
    const std::string& output = report.outputs.empty() ? files.output : report.outputs[0];
    if (settings.json) {
        print_json({{"input", files.input},
                    {"output", output},
                    {"picture", report.picture},
                    {"device", device.empty() ? Json() : Json(device)}},
                   stream);
    } else if (!settings.quiet) {
        fmt::print(stream, "{}: {}{}\n", printable(output), report.picture, device.empty() ? "" : ", on " + device);
    }
}

void summarise(const Settings& settings, const std::string& output, const FileReport& totals,
               const std::vector<std::string>& warnings) {
    std::FILE* const stream = output == "-" ? stderr : stdout;
    const double seconds = totals.seconds;
    std::string devices;
    for (const auto& [name, frames] : totals.frames_by_device) devices += (devices.empty() ? "" : " and ") + name;
    const std::vector<std::string>& outputs = totals.outputs;
    if (settings.json) {
        Json errors = Json::array();
        for (const FileFailure& failure : totals.failures) errors.push_back(with_flags(failure.error.what()));
        Json report{{"outputs", outputs},
                    {"picture", totals.picture},
                    {"frames", totals.frames},
                    {"skipped", totals.skipped},
                    {"errors", errors},
                    {"warnings", warnings},
                    {"other_entries", totals.other_entries},
                    {"coded_bytes", totals.coded_bytes},
                    {"device", devices},
                    {"frames_by_device", totals.frames_by_device},
                    {"seconds", seconds}};
        if (const auto psnr = totals.least_psnr) {
            report["exact"] = std::isinf(*psnr);
            if (!std::isinf(*psnr)) report["psnr"] = *psnr;
        }
        if (totals.frame_cap)
            report.update({{"largest_frame", totals.largest_frame}, {"frame_cap", *totals.frame_cap}});
        return print_json(report, stream);
    }
    if (settings.quiet) return;

    std::string line;
    if (totals.is_sequence || outputs.empty()) {
        line = fmt::format("{}: {} frame{}", output, totals.frames, totals.frames == 1 ? "" : "s");
        if (totals.skipped > 0) line += fmt::format(", {} there already", totals.skipped);
        if (!totals.failures.empty()) line += fmt::format(", {} failed", totals.failures.size());
        if (totals.other_entries > 0) line += fmt::format(", {} of other kinds passed over", totals.other_entries);
        if (totals.frames > 0) line += "; ";
    } else {
        line = outputs[0] + (outputs.size() > 1 ? fmt::format(" and {} more: ", outputs.size() - 1) : ": ");
    }
    if (totals.frames > 0) {
        const std::string rate =
            totals.frames > 1 ? fmt::format(" ({:.1f} frames/s)", static_cast<double>(totals.frames) / seconds) : "";
        const std::string coded = totals.coded_bytes > 0 ? fmt::format("; {} bytes coded", totals.coded_bytes) : "";
        line += fmt::format("{}{}{}{}; {:.2f} s{}{}", totals.picture, coded, largest_frame(totals), verdict(totals),
                            seconds, rate, devices.empty() ? "" : " on " + devices);
    }
    fmt::print(stream, "{}\n", printable(line));
}

}  // namespace pelwave::cli
