#pragma once

#include <concepts>
#include <cstddef>

namespace pelwave {

/// A size in pixels. The layers of an array count along its first unused axis.
struct Extent {
    std::size_t width = 0;
    std::size_t height = 1;
    std::size_t depth = 1;

    [[nodiscard]] std::size_t pixels() const { return width * height * depth; }
    bool operator==(const Extent&) const = default;
};

struct Point {
    std::size_t x = 0;
    std::size_t y = 0;
    std::size_t z = 0;

    bool operator==(const Point&) const = default;
};

/// A part of a picture, in pixels. The third axis comes last, so that a flat box leaves it out.
struct Box {
    std::size_t x = 0;
    std::size_t y = 0;
    std::size_t width = 0;
    std::size_t height = 1;
    std::size_t z = 0;
    std::size_t depth = 1;

    static Box at(Point corner, Extent size) {
        return {corner.x, corner.y, size.width, size.height, corner.z, size.depth};
    }
};

/// A distance in bytes. Pitches have a type of their own so that a count of pixels cannot pass for one.
class Bytes {
public:
    constexpr Bytes() = default;
    constexpr explicit Bytes(std::integral auto count) : count_(static_cast<std::ptrdiff_t>(count)) {}

    [[nodiscard]] constexpr std::ptrdiff_t count() const { return count_; }
    constexpr Bytes operator-() const { return Bytes(-count_); }
    bool operator==(const Bytes&) const = default;

private:
    std::ptrdiff_t count_ = 0;
};

}  // namespace pelwave
