#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include <pelwave/error.hpp>

#include "device/disk_cache.hpp"
#include "device/opencl.hpp"

namespace pelwave::detail {

/// A kernel of a built program. Each queue makes its own cl_kernel of it, since arguments cannot be shared.
struct KernelName {
    cl_program program = nullptr;
    std::string_view name;

    auto operator<=>(const KernelName&) const = default;
};

/// Its message holds the compiler's errors.
class BuildFailure : public Error {
public:
    explicit BuildFailure(const std::string& errors) : Error(ErrorKind::device, errors) {}
};

/// The programs of one device, each built on first use.
class Programs {
public:
    Programs(cl_context context, cl_device_id device, const DeviceInfo& info, Teamwork teamwork, DiskCache cache);

    /// `defines` are compiler options that choose the file's variant. The program lasts as long as this object.
    cl_program get(std::string_view file, const std::string& defines = {});

    /// A program whose text `make_source` gives, and `key` stands for. Throws BuildFailure if it does not build.
    cl_program get_generated(const std::string& key, const std::function<std::string()>& make_source);

private:
    [[nodiscard]] OwnedProgram build(const std::string& source, const std::string& defines) const;
    [[nodiscard]] OwnedProgram load(ByteSpan binary, const std::string& options) const;
    [[nodiscard]] OwnedProgram compile(const std::string& source, const std::string& options) const;

    cl_context context_;
    cl_device_id device_;
    std::string identity_;
    std::string common_options_;
    DiskCache cache_;
    std::mutex mutex_;
    std::map<std::string, OwnedProgram> built_;
};

}  // namespace pelwave::detail
