#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>
#include <string>

#include <pelwave/error.hpp>

#include "device/build_timer.hpp"
#include "device/disk_cache.hpp"
#include "device/host/host_programs.hpp"
#include "device/opencl.hpp"

namespace pelwave::detail {

/// Built by a driver, or with the library for the host device.
struct Program {
    OwnedProgram built;
    std::span<const HostKernel> on_host;
};

/// A kernel of a program. Each queue makes its own cl_kernel of it, since arguments cannot be shared.
struct KernelName {
    const Program* program = nullptr;
    std::string_view name;

    auto operator<=>(const KernelName&) const = default;
};

/// Its message holds the compiler's errors.
class BuildFailure : public Error {
public:
    explicit BuildFailure(const std::string& errors) : Error(ErrorKind::device, errors) {}
};

/// The programs of one device, each built on first use. If the driver refuses an automatic choice of PTX or sub-groups,
/// that program and the later ones work through local memory. Their teams have the same size, so they can be mixed.
class Programs {
public:
    /// `info` and `options` must outlast it.
    Programs(cl_context context, const DeviceInfo& info, const DeviceOptions& options);

    [[nodiscard]] Teamwork teamwork() const { return teamwork_; }

    /// `defines` are compiler options that choose the file's variant. The program lasts as long as this object.
    const Program* get(std::string_view file, const std::string& defines = {});
    /// False only on the host device, for a variant that was not compiled with the library.
    [[nodiscard]] bool offers(std::string_view file, std::string_view defines) const;

    /// A program whose text `make_source` gives, and `key` stands for. Throws BuildFailure if it does not build.
    const Program* get_generated(const std::string& key, const std::function<std::string()>& make_source);

private:
    const Program* find_or_build(const std::string& key, const std::function<std::string()>& make_source,
                                 const std::string& defines);
    [[nodiscard]] OwnedProgram build(const std::string& source, const std::string& defines, Teamwork teamwork);
    [[nodiscard]] OwnedProgram load(ByteSpan binary, const std::string& options) const;
    [[nodiscard]] OwnedProgram compile(const std::string& source, const std::string& options) const;

    cl_context context_;
    const DeviceInfo& info_;
    const DeviceOptions& options_;
    std::atomic<Teamwork> teamwork_;
    InstructionSet instruction_set_;
    DiskCache cache_;
    BuildTimer timer_;
    std::mutex mutex_;
    std::map<std::string, Program> built_;
};

}  // namespace pelwave::detail
