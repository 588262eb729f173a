#include "device/device_choice.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <tuple>

#include "device/card.hpp"
#include "device/discovery.hpp"
#include "device/driver_advice.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

bool contains_in_any_case(std::string_view text, std::string_view part) {
    const auto same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
    return std::search(text.begin(), text.end(), part.begin(), part.end(), same) != text.end();
}

/// Lower is better. Mesa offers cards that their makers' drivers offer too, and counts their units in its own way.
auto rank_of(const DeviceInfo& info) {
    return std::tuple(is_llvmpipe(info), info.kind, info.shares_host_memory, info.platform == "rusticl",
                      -static_cast<std::int64_t>(lanes_of(info)));
}

}  // namespace

bool names_device(std::string_view typed, std::string_view word) {
    return typed.size() == word.size() && contains_in_any_case(typed, word);
}

std::vector<std::size_t> ranked_devices(const std::vector<DeviceInfo>& devices) {
    std::vector<std::size_t> usable;
    std::string problems;
    for (std::size_t index = 0; index < devices.size(); ++index) {
        const DeviceInfo& device = devices[index];
        if (device.problem.empty()) {
            usable.push_back(index);
        } else {
            problems += fmt::format("{} ({}): {}; ", index, device.name, device.problem);
        }
    }
    if (usable.empty()) fail(ErrorKind::device, "no OpenCL device can be used: {}{}", problems, no_device_advice());
    std::ranges::stable_sort(usable, {}, [&](std::size_t index) { return rank_of(devices[index]); });
    return usable;
}

std::size_t find_device(const std::vector<DeviceInfo>& devices, std::string_view index_or_name) {
    // A larger number is part of a name, such as "4090".
    constexpr std::size_t longest_index = 2;
    std::size_t index = 0;
    const char* const end = index_or_name.data() + index_or_name.size();
    const bool is_index =
        index_or_name.size() <= longest_index && std::from_chars(index_or_name.data(), end, index).ptr == end;
    if (is_index && index < devices.size()) return index;

    std::string choices;
    std::optional<std::size_t> unusable;
    for (index = 0; index < devices.size(); ++index) {
        const DeviceInfo& device = devices[index];
        if (!is_index && (contains_in_any_case(device.name, index_or_name) ||
                          contains_in_any_case(device.platform, index_or_name))) {
            if (device.problem.empty()) return index;
            unusable = unusable.value_or(index);
        }
        choices += fmt::format("{}{} ({})", index == 0 ? "" : ", ", index, device.name);
    }
    if (unusable) return *unusable;
    fail(ErrorKind::device, "no OpenCL device matches '{}'; the choices are auto, host, {}", index_or_name, choices);
}

}  // namespace pelwave::detail

namespace pelwave {

std::vector<std::size_t> Device::best_indices() {
    const std::vector<DeviceInfo> all = list();
    std::vector<std::size_t> chosen;
    for (const std::size_t index : detail::ranked_devices(all)) {
        const auto rules_out = [&](std::size_t better) {
            return all[better].kind != all[index].kind || detail::is_same_hardware(all[better], all[index]);
        };
        if (std::ranges::none_of(chosen, rules_out)) chosen.push_back(index);
    }
    return chosen;
}

}  // namespace pelwave
