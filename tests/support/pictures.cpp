#include "support/pictures.hpp"

#include <cmath>
#include <cstring>

namespace pelwave::test {

HostImage make_picture(const Shape& shape, const std::function<double(std::size_t, std::size_t, int)>& sample) {
    HostImage picture(shape);
    std::byte* next = picture.bytes().data();
    visit_sample_type(shape.format.type(), [&](auto value) {
        for (int plane = 0; plane < shape.planes; ++plane) {
            for (std::size_t i = 0; i < shape.extent.pixels(); ++i) {
                for (int channel = 0; channel < shape.format.channels(); ++channel, next += sizeof value) {
                    value = static_cast<decltype(value)>(
                        sample(i % shape.extent.width, i / shape.extent.width, plane + channel));
                    std::memcpy(next, &value, sizeof value);
                }
            }
        }
    });
    return picture;
}

HostImage make_picture(const Shape& shape, Content content, Random& random) {
    const std::int64_t least = shape.format.is_float() ? -1000 : shape.format.minimum();
    const std::int64_t most = shape.format.is_float() ? 1000 : shape.format.maximum();
    const std::int64_t level = random.between(least, most);
    const auto sample = [&](std::int64_t x, std::int64_t y, std::int64_t c) {
        switch (content) {
            case Content::noise: return random.between(least, most);
            case Content::smooth: return std::clamp(level + x - 2 * y + c + random.between(-2, 2), least, most);
            case Content::sparse: return random.one_in(60) ? random.between(least, most) : level;
            case Content::flat: return level;
            case Content::extremes: return random.one_in(2) ? least : most;
            case Content::checkers: break;
        }
        return (x + y + c) % 2 == 0 ? least : most;
    };
    return make_picture(shape, [&](std::size_t x, std::size_t y, int c) {
        return static_cast<double>(sample(static_cast<std::int64_t>(x), static_cast<std::int64_t>(y), c));
    });
}

std::vector<double> samples_of(const HostView& picture) {
    const Extent extent = picture.shape().extent;
    const int components = picture.shape().components();
    std::vector<double> samples(extent.pixels() * components);
    double* next = samples.data();
    for (std::size_t row = 0; row < extent.height * extent.depth; ++row) {
        for (std::size_t x = 0; x < extent.width; ++x) {
            for (int c = 0; c < components; ++c)
                *next++ = picture.sample(x, row % extent.height, c, row / extent.height);
        }
    }
    return samples;
}

testing::AssertionResult agree(const HostView& expected, const HostView& actual, double tolerance) {
    const Shape& shape = expected.shape();
    if (shape.extent != actual.shape().extent || shape.components() != actual.shape().components()) {
        return testing::AssertionFailure() << to_string(actual.shape()) << " instead of " << to_string(shape);
    }
    const std::vector<double> a = samples_of(expected);
    const std::vector<double> b = samples_of(actual);
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (std::abs(a[i] - b[i]) <= tolerance) continue;
        const std::size_t pixel = i / shape.components();
        return testing::AssertionFailure()
               << b[i] << " instead of " << a[i] << " at (" << pixel % shape.extent.width << ", "
               << pixel / shape.extent.width << ") of component " << i % shape.components();
    }
    return testing::AssertionSuccess();
}

double psnr(const HostView& expected, const HostView& actual) {
    const std::vector<double> a = samples_of(expected);
    const std::vector<double> b = samples_of(actual);
    double squares = 0;
    for (std::size_t i = 0; i < a.size(); ++i) squares += (a[i] - b.at(i)) * (a[i] - b.at(i));
    const double range = std::ldexp(1, expected.shape().format.bits()) - 1;
    return 10 * std::log10(range * range * static_cast<double>(a.size()) / squares);
}

}  // namespace pelwave::test
