#include "c/boundary.hpp"

#include <array>

namespace pelwave::c {

namespace {

/// Of a fixed size, since running out of memory is one of the failures.
thread_local std::array<char, 1024> last_message{};

PelwaveStatus noted(PelwaveStatus status, const char* message) {
    std::strncpy(last_message.data(), message, last_message.size() - 1);
    return status;
}

static_assert(PELWAVE_ERROR_CANCELLED == static_cast<int>(ErrorKind::cancelled) + 1);

}  // namespace

PelwaveStatus status_of_current_exception() noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return noted(static_cast<PelwaveStatus>(static_cast<int>(error.kind()) + 1), error.what());
    } catch (const std::bad_alloc&) {
        return noted(PELWAVE_ERROR_MEMORY, "the host is out of memory");
    } catch (const std::exception& error) {
        return noted(PELWAVE_ERROR_FILE, error.what());
    } catch (...) {
        return noted(PELWAVE_ERROR_FILE, "a callback threw an exception");
    }
}

}  // namespace pelwave::c

const char* pelwave_error_message() {
    return pelwave::c::last_message.data();
}

const char* pelwave_version() {
    return PELWAVE_VERSION;
}

uint32_t pelwave_abi_version() {
    return PELWAVE_ABI_MAJOR << 16 | PELWAVE_ABI_MINOR;
}
