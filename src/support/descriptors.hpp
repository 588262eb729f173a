#pragma once

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <stop_token>
#include <system_error>

#include <pelwave/stream.hpp>

#include "support/fail.hpp"

namespace pelwave::detail {

[[noreturn]] inline void fail_with_errno(const char* action) {
    fail_for_file(action, {errno, std::generic_category()});
}

/// Returns once a read or a write has something to do or to say.
inline void wait_for_pipe(int descriptor, short event, const std::stop_token& stop) {
    constexpr int milliseconds = 50;
    for (pollfd pipe{descriptor, event, 0};;) {
        if (stop.stop_requested()) fail(ErrorKind::cancelled, "cancelled while waiting for the pipe");
        const int ready = ::poll(&pipe, 1, milliseconds);
        if (ready > 0) return;
        if (ready < 0 && errno != EINTR) fail_with_errno("wait for the pipe");
    }
}

inline void write_all(int descriptor, ByteSpan bytes, const std::stop_token& stop = {}) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
        if (count < 0 && errno == EINTR) continue;
        if (count < 0 && errno == EAGAIN) {
            wait_for_pipe(descriptor, POLLOUT, stop);
            continue;
        }
        if (count < 0) fail_with_errno("write");
        bytes = bytes.subspan(static_cast<std::size_t>(count));
    }
}

/// A frame takes far fewer turns through a pipe of 1 MiB than through the usual 64 KiB. Other files ignore this.
inline void widen_pipe([[maybe_unused]] int descriptor) {
#ifdef F_SETPIPE_SZ
    ::fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);
#endif
}

}  // namespace pelwave::detail
