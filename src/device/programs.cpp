#include "device/programs.hpp"

#include <algorithm>
#include <cstdio>
#include <iomanip>
#include <sstream>

#include "device/kernel_sources.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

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
    return fmt::format("-w {}-D{} ", only_checks ? "-cl-opt-disable " : "", teamwork_define(teamwork));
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

/// NVIDIA's compiler ignores #line, and counts the lines of the whole program as those of <kernel>.
std::string with_true_line(const std::string& error, const std::string& source) {
    int number = 0;
    int length = 0;
    if (std::sscanf(error.c_str(), "<kernel>:%9d%n", &number, &length) != 1) return error;
    std::istringstream lines(source);
    std::string file = "<kernel>";
    int own_number = 1;
    for (std::string line; --number > 0 && std::getline(lines, line);) {
        std::istringstream words(line);
        if (std::string first; words >> first && first == "#line") {
            words >> own_number >> std::quoted(file);
        } else {
            ++own_number;
        }
    }
    return fmt::format("{}:{}{}", file, own_number, error.substr(length));
}

/// The first few errors of a build log, on one line; the whole log if it marks none.
std::string errors_in(std::string log, const std::string& source) {
    std::istringstream lines(log);
    std::string errors;
    int count = 0;
    for (std::string line; count < 5 && std::getline(lines, line);) {
        if (line.find("error:") != std::string::npos)
            errors += (count++ == 0 ? "" : "; ") + with_true_line(line, source);
    }
    std::replace(log.begin(), log.end(), '\n', ' ');
    return count > 0 ? errors : log;
}

}  // namespace

Programs::Programs(cl_context context, cl_device_id device, const DeviceInfo& info, Teamwork teamwork, DiskCache cache)
    : context_(context),
      device_(device),
      identity_(fmt::format("{}\n{}\n{}\n", info.platform, info.name, info.driver)),
      common_options_(common_options(info, teamwork)),
      cache_(std::move(cache)) {}

cl_program Programs::get(std::string_view file, const std::string& defines) {
    const std::lock_guard lock(mutex_);
    OwnedProgram& program = built_[fmt::format("{} {}", file, defines)];
    try {
        if (!program) program = build(expanded_source(file), defines);
    } catch (const BuildFailure& failure) {
        fail(ErrorKind::device, "the driver cannot build {} ({}): {}", file, defines, failure.what());
    }
    return program.get();
}

cl_program Programs::get_generated(const std::string& key, const std::function<std::string()>& make_source) {
    const std::lock_guard lock(mutex_);
    OwnedProgram& program = built_[key];
    if (!program) program = build(make_source(), "");
    return program.get();
}

OwnedProgram Programs::build(const std::string& source, const std::string& defines) const {
    const std::string options = common_options_ + defines;
    const std::string key = identity_ + options + source;
    OwnedProgram program;
    if (const auto binary = cache_.load(key)) program = load(*binary, options);
    if (!program) {
        program = compile(source, options);
        if (cache_.enabled()) cache_.store(key, binary_of(program.get(), device_));
    }
    return program;
}

OwnedProgram Programs::load(ByteSpan binary, const std::string& options) const {
    const std::uint8_t* data = binary.data();
    const std::size_t size = binary.size();
    OwnedProgram program(clCreateProgramWithBinary(context_, 1, &device_, &size, &data, nullptr, nullptr));
    if (program && clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr) != CL_SUCCESS) {
        program.reset();
    }
    return program;
}

OwnedProgram Programs::compile(const std::string& source, const std::string& options) const {
    const char* text = source.c_str();
    OwnedProgram program(create("take a program", clCreateProgramWithSource, context_, 1, &text, nullptr));
    const cl_int status = clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        throw BuildFailure(
            errors_in(query_text(clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG), source));
    }
    check(status, "build a program");
    return program;
}

}  // namespace pelwave::detail
