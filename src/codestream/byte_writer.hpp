#pragma once

#include <cstdint>
#include <vector>

namespace pelwave::detail {

using ByteVector = std::vector<std::uint8_t>;

/// Overwrites a big-endian field.
inline void set_number(ByteVector& out, std::size_t place, std::uint64_t value, int bytes) {
    for (int i = 0; i < bytes; ++i) out[place + i] = static_cast<std::uint8_t>(value >> (8 * (bytes - 1 - i)));
}

inline void put_number(ByteVector& out, std::uint64_t value, int bytes) {
    out.resize(out.size() + bytes);
    set_number(out, out.size() - bytes, value, bytes);
}

/// A marker segment whose content `body` appends.
template <typename Body>
void put_segment(ByteVector& out, std::uint16_t code, Body&& body) {
    put_number(out, code, 2);
    const std::size_t start = out.size();
    put_number(out, 0, 2);
    body();
    set_number(out, start, out.size() - start, 2);
}

}  // namespace pelwave::detail
