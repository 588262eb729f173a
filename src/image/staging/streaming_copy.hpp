#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace pelwave::detail {

/// As memcpy, but past the caches: a device reads memory far faster than lines that a core still holds.
inline void streaming_copy(std::uint8_t* to, const std::byte* from, std::size_t bytes) {
    std::size_t done = 0;
#ifdef __SSE2__
    constexpr std::size_t line = 64;
    if (bytes >= 16 * line) {
        done = -reinterpret_cast<std::uintptr_t>(to) % line;
        std::memcpy(to, from, done);
        for (; done + line <= bytes; done += line) {
            for (std::size_t at = done; at < done + line; at += sizeof(__m128i)) {
                _mm_stream_si128(reinterpret_cast<__m128i*>(to + at),
                                 _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + at)));
            }
        }
        _mm_sfence();
    }
#endif
    std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace pelwave::detail
