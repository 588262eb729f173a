#pragma once

#include <exception>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include <pelwave/error.hpp>

namespace pelwave {

/// Cancels and follows a request or a batch.
struct Control {
    /// Once a stop is requested no more launches begin, and unfinished work fails with `ErrorKind::cancelled`.
    std::stop_token stop{};
    /// Hears the share that is done, rising to 1. Any thread may call it, but only one at a time.
    std::function<void(double)> on_progress = nullptr;
};

/// What became of one request.
struct RequestResult {
    std::vector<std::string> warnings{};
    std::optional<Error> error = std::nullopt;
    /// The error as it was thrown, which may have been by the caller's own source, sink or callback.
    std::exception_ptr thrown = nullptr;

    void throw_if_failed() const {
        if (thrown) std::rethrow_exception(thrown);
    }
};

}  // namespace pelwave
