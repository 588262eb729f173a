#pragma once

#include <pelwave/pelwave.h>

#include <algorithm>
#include <cstring>
#include <span>

#include "support/fail.hpp"

// What every function of the C API does with its arguments and its errors.
namespace pelwave::c {

using detail::fail;

/// Keeps the message of the exception that is being handled for `pelwave_error_message`.
PelwaveStatus status_of_current_exception() noexcept;

template <typename Work>
PelwaveStatus guarded(Work&& work) noexcept {
    try {
        work();
        return PELWAVE_OK;
    } catch (...) {
        return status_of_current_exception();
    }
}

template <typename Value>
Value& required(Value* pointer, const char* name) {
    if (pointer == nullptr) fail(ErrorKind::argument, "the {} is NULL", name);
    return *pointer;
}

template <typename Value>
std::span<const Value> required_list(const Value* first, std::size_t count, const char* name) {
    if (first == nullptr && count > 0) fail(ErrorKind::argument, "the list of {} is NULL", name);
    return {first, count};
}

/// The caller's struct in this version's size. NULL and fields that its version lacks are zeros.
template <typename Struct>
Struct in_own_version(const Struct* given, const char* name) {
    constexpr std::size_t most_bytes = 4096;
    Struct own{};
    if (given == nullptr) return own;
    if (given->size < sizeof given->size || given->size > most_bytes)
        fail(ErrorKind::argument, "the size of the {} must be its sizeof, not {}", name, given->size);
    const std::span bytes(reinterpret_cast<const char*>(given), given->size);
    const std::size_t known = std::min(bytes.size(), sizeof own);
    if (std::ranges::any_of(bytes.subspan(known), [](char byte) { return byte != 0; }))
        fail(ErrorKind::unsupported, "the {} sets a field that needs a newer pelwave", name);
    std::memcpy(&own, given, known);
    return own;
}

/// C lets an enum hold any number.
template <typename Enum>
unsigned checked_choice(const Enum& choice, Enum last, const char* name) {
    static_assert(sizeof choice == sizeof(unsigned));
    unsigned number = 0;
    std::memcpy(&number, &choice, sizeof number);
    if (number > static_cast<unsigned>(last)) fail(ErrorKind::argument, "{} is no choice of {} here", number, name);
    return number;
}

inline void check_flags(std::uint32_t flags, std::uint32_t highest) {
    if (flags >= 2 * highest) fail(ErrorKind::unsupported, "the flags {:#x} need a newer pelwave", flags);
}

/// Saturates, so that the library's own checks refuse it.
inline int as_int(std::uint32_t number) {
    return static_cast<int>(std::min<std::uint32_t>(number, INT32_MAX));
}

}  // namespace pelwave::c
