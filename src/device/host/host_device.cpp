#include "device/host/host_device.hpp"

#include <unistd.h>

#include <algorithm>

#include <fmt/format.h>

#include <pelwave/parallel.hpp>

#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

#ifdef __x86_64__

constexpr std::array instruction_set_names{"SSE4", "AVX2", "AVX-512"};

/// These are the levels x86-64-v2, v3 and v4, for which the kernels are built.
std::optional<InstructionSet> offered_instruction_set() {
    if (!__builtin_cpu_supports("sse4.2") || !__builtin_cpu_supports("popcnt")) return std::nullopt;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return InstructionSet::baseline;
    const bool has_avx512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                            __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512cd");
    return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
}

#else

constexpr std::array instruction_set_names{"NEON"};

std::optional<InstructionSet> offered_instruction_set() {
    return InstructionSet::baseline;
}

#endif

}  // namespace

#ifdef PELWAVE_WITHOUT_HOST
std::span<const HostKernel> host_kernels() {
    return {};
}
#endif

InstructionSet host_instruction_set(const LoweredLimits& lowered) {
    const InstructionSet offered = offered_instruction_set().value_or(InstructionSet::baseline);
    if (lowered.instruction_set.empty()) return offered;
    const auto* const named = std::ranges::find(instruction_set_names, lowered.instruction_set);
    if (named == instruction_set_names.end()) {
        fail(ErrorKind::argument, "there is no instruction set '{}'; the choices are {}", lowered.instruction_set,
             fmt::join(instruction_set_names, ", "));
    }
    return std::min(offered, static_cast<InstructionSet>(named - instruction_set_names.begin()));
}

DeviceInfo describe_host(const LoweredLimits& lowered) {
    const auto ram = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
    return {
        .name = "host",
        .vendor = "pelwave",
        .platform = "built in",
        .driver = instruction_set_names.at(static_cast<std::size_t>(host_instruction_set(lowered))),
        .language = "compiled with the library",
        .kind = DeviceKind::cpu,
        .limits = {.memory_bytes = ram, .allocation_bytes = ram, .work_group_size = 1, .compute_units = host_threads()},
        .extensions = {},
        .shares_host_memory = true,
        .problem = host_kernels().empty()       ? "pelwave was built without clang, which compiles its kernels"
                   : !offered_instruction_set() ? "the processor lacks SSE4.2"
                                                : ""};
}

std::span<const HostKernel> find_host_program(std::string_view key, InstructionSet most) {
    const std::span program(std::ranges::lower_bound(host_kernels(), key, {}, &HostKernel::program),
                            std::ranges::upper_bound(host_kernels(), key, {}, &HostKernel::program));
    const auto end = std::ranges::upper_bound(program, most, {}, &HostKernel::instruction_set);
    if (end == program.begin()) return {};
    return {std::ranges::lower_bound(program, std::prev(end)->instruction_set, {}, &HostKernel::instruction_set), end};
}

}  // namespace pelwave::detail
