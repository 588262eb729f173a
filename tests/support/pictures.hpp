#pragma once

#include <functional>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include <pelwave/host_view.hpp>

namespace pelwave::test {

/// The same numbers with every standard library, which its distributions do not promise.
class Random {
public:
    explicit Random(unsigned seed) : engine_(seed) {}

    std::int64_t between(std::int64_t least, std::int64_t most) {
        return least + static_cast<std::int64_t>(engine_() % (static_cast<std::uint64_t>(most - least) + 1));
    }
    int small(int least, int most) { return static_cast<int>(between(least, most)); }
    std::size_t size(int least, int most) { return static_cast<std::size_t>(between(least, most)); }
    bool one_in(int count) { return between(1, count) == 1; }

private:
    std::mt19937_64 engine_;
};

enum class Content { noise, smooth, sparse, flat, extremes, checkers };
constexpr int content_count = 6;

/// In a volume, y counts the rows of all slices.
HostImage make_picture(const Shape& shape, const std::function<double(std::size_t x, std::size_t y, int c)>& sample);
HostImage make_picture(const Shape& shape, Content content, Random& random);

/// Row by row, with the components of a pixel together.
std::vector<double> samples_of(const HostView& picture);

testing::AssertionResult agree(const HostView& expected, const HostView& actual, double tolerance = 0);
double psnr(const HostView& expected, const HostView& actual);

}  // namespace pelwave::test
