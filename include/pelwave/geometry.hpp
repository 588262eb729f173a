#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace pelwave {

/// A size in pixels. The layers of an array count along its first unused axis.
struct Extent {
    std::size_t width = 0;
    std::size_t height = 1;
    std::size_t depth = 1;

    [[nodiscard]] std::size_t pixels() const { return width * height * depth; }
    /// Axes 0, 1 and 2 are x, y and z.
    std::size_t& operator[](int axis) { return axis == 0 ? width : axis == 1 ? height : depth; }
    std::size_t operator[](int axis) const { return axis == 0 ? width : axis == 1 ? height : depth; }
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
    bool operator==(const Box&) const = default;
};

/// Coordinates from `begin` up to, but without, `end`.
struct Interval {
    std::int64_t begin = 0;
    std::int64_t end = 1;

    [[nodiscard]] std::int64_t size() const { return end - begin; }
    [[nodiscard]] Interval widened(std::int64_t margin) const { return {begin - margin, end + margin}; }
    bool operator==(const Interval&) const = default;
};

/// Like a box, but it may reach outside its picture.
struct Region {
    Interval x{};
    Interval y{};
    Interval z{};

    static Region of(Extent size) {
        const auto up_to = [](std::size_t end) { return Interval{0, static_cast<std::int64_t>(end)}; };
        return {up_to(size.width), up_to(size.height), up_to(size.depth)};
    }
    Interval& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
    const Interval& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    bool operator==(const Region&) const = default;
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
