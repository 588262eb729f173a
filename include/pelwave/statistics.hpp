#pragma once

#include <pelwave/export.hpp>
#include <pelwave/operand.hpp>

namespace pelwave {

/// Of a component's finite values. Without any, all but the count are NaN.
struct Statistics {
    std::uint64_t count = 0;
    double minimum = 0;
    double maximum = 0;
    /// From a sum without rounding errors.
    double mean = 0;
};

/// By component, red first.
PELWAVE_API std::vector<Statistics> statistics(const Device& device, const Input& picture);
inline std::vector<Statistics> statistics(const Image& picture) {
    return statistics(picture.device(), picture);
}

/// Of the finite values of all components; 0 to 0 if there are none.
PELWAVE_API ValueRange value_range(const Device& device, const Input& picture);
inline ValueRange value_range(const Image& picture) {
    return value_range(picture.device(), picture);
}

struct HistogramOptions {
    std::size_t bins = 256;
    /// What the bins divide evenly, both ends included. Values outside are not counted. By default, all that an
    /// integer format holds, or the `value_range` of floats.
    std::optional<ValueRange> range = std::nullopt;
};

struct Histogram {
    ValueRange range;
    /// By component and bin.
    std::vector<std::vector<std::uint64_t>> counts;
};

PELWAVE_API Histogram histogram(const Device& device, const Input& picture, const HistogramOptions& options = {});
inline Histogram histogram(const Image& picture, const HistogramOptions& options = {}) {
    return histogram(picture.device(), picture, options);
}

}  // namespace pelwave
