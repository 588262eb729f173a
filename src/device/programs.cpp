#include "device/programs.hpp"

#include <algorithm>

#include "device/build_log.hpp"
#include "device/card.hpp"
#include "device/discovery.hpp"
#include "device/driver_advice.hpp"
#include "device/host/host_device.hpp"
#include "device/kernel_sources.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

Teamwork choose_teamwork(const DeviceInfo& info, Teamwork wanted) {
    const bool has_ptx = info.kind == DeviceKind::gpu && info.platform == "NVIDIA CUDA";
    if (wanted == Teamwork::ptx && !has_ptx) {
        fail(ErrorKind::argument, "PTX teamwork needs NVIDIA's driver, and the device is {}", info.name);
    }
    if (wanted == Teamwork::sub_groups && !has_sub_groups_of_32(info)) {
        fail(ErrorKind::argument,
             "sub-group teamwork needs cl_intel_subgroups and a required sub-group size of 32, which {} does not offer",
             info.name);
    }
    if (wanted == Teamwork::local_memory && info.id == nullptr)
        fail(ErrorKind::argument, "teamwork through local memory needs an OpenCL device, not the host");
    if (wanted != Teamwork::automatic) return wanted;
    if (has_ptx) return Teamwork::ptx;
    // Rusticl runs kernels on a CPU as a GPU would, and takes minutes to build the solo ones.
    if (info.kind == DeviceKind::cpu && !is_llvmpipe(info)) return Teamwork::solo;
    return has_sub_groups_of_32(info) ? Teamwork::sub_groups : Teamwork::local_memory;
}

std::string teamwork_define(Teamwork teamwork) {
    if (teamwork == Teamwork::solo) return "TEAM_SOLO";
    if (teamwork == Teamwork::sub_groups) return "TEAM_SUB_GROUPS";
    return teamwork == Teamwork::ptx ? "TEAM_PTX" : "TEAM_LOCAL_MEMORY";
}

/// A CPU works in teams only to check what GPUs run. PoCL takes a minute over a team's kernel once the optimiser has
/// been at its barriers, and seconds otherwise.
/// OpenCL C 1.2 is the default and is not asked for, since PoCL 7 then hides its image functions.
std::string common_options(const DeviceInfo& info, Teamwork teamwork) {
    const bool only_checks = info.kind == DeviceKind::cpu && teamwork == Teamwork::local_memory;
#ifdef NDEBUG
    const char* const invariants = "";
#else
    const char* const invariants = "-DCHECKS_INVARIANTS ";
#endif
    return fmt::format("-w {}{}-D{} ", only_checks ? "-cl-opt-disable " : "", invariants, teamwork_define(teamwork));
}

/// A program has a slot for every device of its context, and an adopted context may have several.
std::vector<std::uint8_t> binary_of(cl_program program, cl_device_id device) {
    const std::size_t count = query<cl_uint>(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
    const auto ask = [&]<typename Value>(cl_program_info name, std::vector<Value>& values) {
        check(clGetProgramInfo(program, name, std::span(values).size_bytes(), values.data(), nullptr),
              "hand over a built program");
    };
    std::vector<cl_device_id> devices(count);
    std::vector<std::size_t> sizes(count);
    ask(CL_PROGRAM_DEVICES, devices);
    ask(CL_PROGRAM_BINARY_SIZES, sizes);

    std::vector<std::vector<std::uint8_t>> binaries(sizes.begin(), sizes.end());
    std::vector<std::uint8_t*> targets(count);
    std::transform(binaries.begin(), binaries.end(), targets.begin(), [](auto& binary) { return binary.data(); });
    ask(CL_PROGRAM_BINARIES, targets);
    return binaries.at(static_cast<std::size_t>(std::find(devices.begin(), devices.end(), device) - devices.begin()));
}

}  // namespace

Programs::Programs(cl_context context, const DeviceInfo& info, const DeviceOptions& options)
    : context_(context),
      info_(info),
      options_(options),
      teamwork_(choose_teamwork(info, options.teamwork)),
      instruction_set_(host_instruction_set(options.limits)),
      cache_(options.cache_folder.value_or("")),
      timer_(options.on_slow_build) {}

const Program* Programs::get(std::string_view file, const std::string& defines) {
    if (context_ == nullptr) {
        const std::string key = host_program_key(file, defines);
        const std::lock_guard lock(mutex_);
        Program& program = built_[key];
        if (program.on_host.empty()) program.on_host = find_host_program(key, instruction_set_);
        if (program.on_host.empty())
            fail(ErrorKind::device, "this work ({}) needs an OpenCL device, not the host", file);
        return &program;
    }
    try {
        return find_or_build(
            fmt::format("{} {}", file, defines), [&] { return expanded_source(file); }, defines);
    } catch (const BuildFailure& failure) {
        fail(ErrorKind::device, "the driver cannot build {} ({}): {}", file, defines, failure.what());
    }
}

bool Programs::offers(std::string_view file, std::string_view defines) const {
    return context_ != nullptr || !find_host_program(host_program_key(file, defines), instruction_set_).empty();
}

const Program* Programs::get_generated(const std::string& key, const std::function<std::string()>& make_source) {
    return find_or_build(key, make_source, "");
}

const Program* Programs::find_or_build(const std::string& key, const std::function<std::string()>& make_source,
                                       const std::string& defines) {
    std::unique_lock lock(mutex_);
    Program& found = built_[key];
    OwnedProgram& program = found.built;
    if (program) return &found;
    const std::string source = make_source();
    const Teamwork first = teamwork_;
    try {
        program = build(source, defines, first);
    } catch (const BuildFailure& failure) {
        if (options_.teamwork != Teamwork::automatic || (first != Teamwork::ptx && first != Teamwork::sub_groups))
            throw;
        // If this fails too, the fault is in the source, and the teamwork stays.
        program = build(source, defines, Teamwork::local_memory);
        teamwork_ = Teamwork::local_memory;
        lock.unlock();
        if (options_.on_warning) {
            options_.on_warning(fmt::format(
                "the driver of {} cannot build kernels with {}, so they use local memory, which is slower: {}",
                info_.name, first == Teamwork::ptx ? "PTX" : "sub-groups", failure.what()));
        }
    }
    return &found;
}

OwnedProgram Programs::build(const std::string& source, const std::string& defines, Teamwork teamwork) {
    const std::string options = common_options(info_, teamwork) + defines;
    const std::string key = fmt::format("{}\n{}\n{}\n{}{}", info_.platform, info_.name, info_.driver, options, source);
    OwnedProgram program;
    if (const auto binary = cache_.load(key)) program = load(*binary, options);
    if (program) return program;
    timer_.time([&] {
        program = compile(source, options);
        if (cache_.enabled()) cache_.store(key, binary_of(program.get(), info_.id));
    });
    return program;
}

OwnedProgram Programs::load(ByteSpan binary, const std::string& options) const {
    const std::uint8_t* data = binary.data();
    const std::size_t size = binary.size();
    OwnedProgram program(clCreateProgramWithBinary(context_, 1, &info_.id, &size, &data, nullptr, nullptr));
    if (program && clBuildProgram(program.get(), 1, &info_.id, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
        program.reset();
    }
    return program;
}

OwnedProgram Programs::compile(const std::string& source, const std::string& options) const {
    const char* text = source.c_str();
    OwnedProgram program(create("take a program", clCreateProgramWithSource, context_, 1, &text, nullptr));
    const cl_int status = clBuildProgram(program.get(), 1, &info_.id, options.c_str(), nullptr, nullptr);
    if (status != CL_SUCCESS && info_.platform == pocl_platform) {
        if (const auto advice = pocl_cache_advice()) fail(ErrorKind::device, "no kernel can be built: {}", *advice);
    }
    // NVIDIA's assembler reports the second.
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
        throw BuildFailure(
            errors_in(query_text(clGetProgramBuildInfo, program.get(), info_.id, CL_PROGRAM_BUILD_LOG), source));
    }
    check(status, "build a program");
    return program;
}

}  // namespace pelwave::detail
