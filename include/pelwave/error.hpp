#pragma once

#include <stdexcept>
#include <string>
#include <system_error>

#include <pelwave/export.hpp>

namespace pelwave {

enum class ErrorKind {
    argument,     ///< The caller asked for something that makes no sense.
    unsupported,  ///< The input is foreign, or valid but uses a feature that pelwave lacks.
    corrupt,      ///< The input breaks the rules of its format.
    cut_short,    ///< The input ends early.
    limit,        ///< The input is past a stated limit.
    memory,       ///< The work does not fit in memory.
    device,       ///< OpenCL is missing or failed.
    file,         ///< A file could not be read or written.
    cancelled,    ///< The caller asked for the work to stop.
};

/// Every failure of the library. The message is one line that names the cause.
class PELWAVE_API Error : public std::runtime_error {
public:
    Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
    Error(ErrorKind kind, const std::string& message, std::error_code cause)
        : std::runtime_error(message), kind_(kind), cause_(cause) {}

    [[nodiscard]] ErrorKind kind() const noexcept { return kind_; }
    /// What the system said, where a file could not be read or written; else none.
    [[nodiscard]] std::error_code cause() const noexcept { return cause_; }

private:
    ErrorKind kind_;
    std::error_code cause_;
};

}  // namespace pelwave
