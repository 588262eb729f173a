#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "common.hpp"

namespace pelwave::cli {

namespace {

constexpr std::array notable_extensions{"cl_khr_fp16",
                                        "cl_khr_fp64",
                                        "cl_khr_subgroups",
                                        "cl_khr_subgroup_shuffle",
                                        "cl_khr_3d_image_writes",
                                        "cl_khr_image2d_from_buffer",
                                        "cl_khr_gl_sharing",
                                        "cl_khr_external_memory"};

Json describe(std::size_t index, const DeviceInfo& info) {
    const DeviceLimits& limits = info.limits;
    Json report{{"index", index},
                {"name", info.name},
                {"kind", std::array{"GPU", "accelerator", "CPU", "other"}.at(static_cast<std::size_t>(info.kind))},
                {"vendor", info.vendor},
                {"platform", info.platform},
                {"driver", info.driver},
                {"language", info.language},
                {"shares_host_memory", info.shares_host_memory},
                {"limits",
                 {{"compute_units", limits.compute_units},
                  {"memory_bytes", limits.memory_bytes},
                  {"allocation_bytes", limits.allocation_bytes},
                  {"local_memory_bytes", limits.local_memory_bytes},
                  {"work_group_size", limits.work_group_size},
                  {"image_2d", {limits.image_2d.width, limits.image_2d.height}},
                  {"image_3d", limits.image_3d},
                  {"image_layers", limits.image_layers}}},
                {"extensions", Json::object()},
                {"image_formats", Json::object()}};
    for (const char* extension : notable_extensions) report["extensions"][extension] = info.has_extension(extension);
    try {
        const Device device = Device::select(std::to_string(index));
        report["default_budget_bytes"] = device.memory_use().budget;
        for (const ImageFormats& formats : device.image_formats())
            report["image_formats"][formats.order] = formats.types;
    } catch (const Error& error) {
        // One device that cannot be opened must not hide the others.
        report["error"] = error.what();
    }
    return report;
}

void print_device(const DeviceInfo& info, const Json& report) {
    const auto row = [](std::string_view name, const std::string& value) { fmt::print("   {:<12}{}\n", name, value); };
    const DeviceLimits& limits = info.limits;
    fmt::print("{}  {} ({})\n", report["index"].get<int>(), info.name, report["kind"].get<std::string>());
    row("driver", fmt::format("{} {}, {}", info.platform, info.driver, info.language));
    if (!info.problem.empty()) return row("passed over", info.problem);
    row("memory", fmt::format("{} MiB{}, {} MiB in one piece, {} KiB local", limits.memory_bytes >> 20,
                              info.shares_host_memory ? " of the host's" : "", limits.allocation_bytes >> 20,
                              limits.local_memory_bytes >> 10));
    if (report.contains("default_budget_bytes"))
        row("budget", fmt::format("{} MiB by default", report["default_budget_bytes"].get<std::uint64_t>() >> 20));
    row("work", fmt::format("{} compute units, work-groups of up to {}", limits.compute_units, limits.work_group_size));
    row("images", limits.image_2d.width == 0
                      ? "none"
                      : fmt::format("2D up to {}x{}, 3D up to {}, {} layers", limits.image_2d.width,
                                    limits.image_2d.height, fmt::join(limits.image_3d, "x"), limits.image_layers));
    for (const auto& [order, types] : report["image_formats"].items()) {
        row("  " + order, fmt::format("{}", fmt::join(types.get<std::vector<std::string>>(), " ")));
    }
    for (const bool present : {true, false}) {
        std::string names;
        for (const char* extension : notable_extensions) {
            if (info.has_extension(extension) == present)
                names += fmt::format("{}{}", names.empty() ? "" : " ", extension);
        }
        row(present ? "has" : "lacks", names);
    }
    if (report.contains("error")) row("error", report["error"].get<std::string>());
}

}  // namespace

void devices(const Settings& settings) {
    const DeviceInfo host = Device::host_info();
    std::vector<DeviceInfo> all;
    std::optional<std::string> advice = Device::hidden_gpu_advice();
    try {
        all = Device::list();
    } catch (const Error& error) {
        if (!host.problem.empty()) throw;
        advice = error.what();
    }
    Json reports = Json::array();
    for (std::size_t index = 0; index < all.size(); ++index) reports.push_back(describe(index, all[index]));
    const Json on_host = host.problem.empty()
                             ? Json{{"instruction_set", host.driver}, {"cores", host.limits.compute_units}}
                             : Json{{"error", host.problem}};
    if (settings.json)
        return print_json({{"devices", reports}, {"host", on_host}, {"advice", advice ? Json(*advice) : Json()}});
    for (std::size_t index = 0; index < all.size(); ++index) print_device(all[index], reports[index]);
    fmt::print("host  {}\n", host.problem.empty()
                                 ? fmt::format("built in: {} cores, {}", host.limits.compute_units, host.driver)
                                 : "absent: " + host.problem);
    if (advice) fmt::print("note: {}\n", *advice);
}

}  // namespace pelwave::cli
