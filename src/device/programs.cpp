#include "device/programs.hpp"

#include <algorithm>

#include "device/kernel_sources.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

std::string teamwork_define(Teamwork teamwork) {
    if (teamwork == Teamwork::solo) return "TEAM_SOLO";
    return teamwork == Teamwork::ptx ? "TEAM_PTX" : "TEAM_LOCAL_MEMORY";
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

Programs::Programs(cl_context context, cl_device_id device, const DeviceInfo& info, Teamwork teamwork, DiskCache cache)
    : context_(context),
      device_(device),
      identity_(fmt::format("{}\n{}\n{}\n", info.platform, info.name, info.driver)),
      common_options_("-cl-std=CL1.2 -D" + teamwork_define(teamwork) + " "),
      cache_(std::move(cache)) {}

cl_program Programs::get(std::string_view file, const std::string& defines) {
    const std::lock_guard lock(mutex_);
    OwnedProgram& program = built_[fmt::format("{} {}", file, defines)];
    if (program) return program.get();

    const std::string source = expanded_source(file);
    const std::string options = common_options_ + defines;
    const std::string key = identity_ + options + source;
    if (const auto binary = cache_.load(key)) program = load(*binary, options);
    if (!program) {
        program = compile(file, source, options);
        if (cache_.enabled()) cache_.store(key, binary_of(program.get(), device_));
    }
    return program.get();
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

OwnedProgram Programs::compile(std::string_view file, const std::string& source, const std::string& options) const {
    const char* text = source.c_str();
    OwnedProgram program(create("take a program", clCreateProgramWithSource, context_, 1, &text, nullptr));
    const cl_int status = clBuildProgram(program.get(), 1, &device_, options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
        fail(ErrorKind::device, "the driver cannot build {} ({}): {}", file, options,
             query_text(clGetProgramBuildInfo, program.get(), device_, CL_PROGRAM_BUILD_LOG));
    }
    check(status, "build a program");
    return program;
}

}  // namespace pelwave::detail
