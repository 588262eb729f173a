#pragma once

#include <map>
#include <mutex>
#include <string>

#include "device/disk_cache.hpp"
#include "device/opencl.hpp"

namespace pelwave::detail {

/// A kernel of a built program. Each queue makes its own cl_kernel of it, since arguments cannot be shared.
struct KernelName {
    cl_program program = nullptr;
    std::string_view name;

    auto operator<=>(const KernelName&) const = default;
};

/// The programs of one device, each built from an embedded file on first use.
class Programs {
public:
    Programs(cl_context context, cl_device_id device, const DeviceInfo& info, Teamwork teamwork, DiskCache cache);

    /// `defines` are compiler options that choose the file's variant. The program lasts as long as this object.
    cl_program get(std::string_view file, const std::string& defines = {});

private:
    [[nodiscard]] OwnedProgram load(ByteSpan binary, const std::string& options) const;
    [[nodiscard]] OwnedProgram compile(std::string_view file, const std::string& source,
                                       const std::string& options) const;

    cl_context context_;
    cl_device_id device_;
    std::string identity_;
    std::string common_options_;
    DiskCache cache_;
    std::mutex mutex_;
    std::map<std::string, OwnedProgram> built_;
};

}  // namespace pelwave::detail
