#pragma once

#include <fmt/core.h>

#include <pelwave/error.hpp>

namespace pelwave::detail {

/// What a block decoder throws. `offset` is a place in the bytes that it was given.
struct CorruptBlock : Error {
    CorruptBlock(std::uint64_t place, std::string what_is_wrong)
        : Error(ErrorKind::corrupt, fmt::format("corrupt: the code-block at byte {} {}", place, what_is_wrong)),
          offset(place),
          fault(std::move(what_is_wrong)) {}

    std::uint64_t offset;
    std::string fault;
};

}  // namespace pelwave::detail
