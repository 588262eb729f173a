#pragma once

#include <cstddef>

namespace pelwave {

/// A size in pixels.
struct Extent {
    std::size_t width = 0;
    std::size_t height = 1;

    [[nodiscard]] std::size_t pixels() const { return width * height; }
    bool operator==(const Extent&) const = default;
};

struct Point {
    std::size_t x = 0;
    std::size_t y = 0;

    bool operator==(const Point&) const = default;
};

/// A part of a picture, in pixels.
struct Box {
    std::size_t x = 0;
    std::size_t y = 0;
    std::size_t width = 0;
    std::size_t height = 1;
};

/// A distance in bytes. Pitches have a type of their own so that a count of pixels cannot pass for one.
class Bytes {
public:
    constexpr Bytes() = default;
    constexpr explicit Bytes(std::size_t count) : count_(count) {}

    [[nodiscard]] constexpr std::size_t count() const { return count_; }
    bool operator==(const Bytes&) const = default;

private:
    std::size_t count_ = 0;
};

}  // namespace pelwave
