#pragma once

#include <cmath>

#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {

/// The moments that a frame's fields show.
struct FieldTimes {
    double top;
    double bottom;
};

using Cadence = std::vector<FieldTimes>;

/// Each frame starts one unit of time after the one before; pulldown's pictures last a little longer.
inline Cadence cadence_of(FieldVerdict verdict, int frames, double start = 0) {
    Cadence cadence;
    for (int frame = 0; frame < frames; ++frame) {
        FieldTimes times{start + frame, start + frame};
        if (verdict == FieldVerdict::top_first) times.bottom += 0.5;
        if (verdict == FieldVerdict::bottom_first) times.top += 0.5;
        if (verdict == FieldVerdict::field_shifted) times.bottom += 1;
        if (verdict == FieldVerdict::telecine) {
            const int cycle = frame / 5;
            const double first = start + 5 * cycle;
            times = {first + 1.25 * std::array{0, 1, 1, 2, 3}[frame % 5],
                     first + 1.25 * std::array{0, 1, 2, 3, 3}[frame % 5]};
        }
        cadence.push_back(times);
    }
    return cadence;
}

inline Cadence operator+(Cadence first, const Cadence& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

/// Waves that drift sideways and down, from 0 to 1.
inline double drifting_waves(double x, double y, double time) {
    x += 3 * time, y += time;
    return 0.5 + 0.2 * std::sin(x / 5 + 2 * std::sin(y / 17)) + 0.15 * std::sin(x / 11 - y / 7) +
           0.1 * std::sin(x / 3 + y / 13);
}

struct Filming {
    Extent size{67, 49};
    int bits = 8;
    std::function<double(double x, double y, double time)> scene = drifting_waves;
};

inline HostImage film_frame(FieldTimes times, const Filming& filming = {}) {
    const Format format = Format::integer(filming.bits);
    return make_picture({filming.size, format}, [&](std::size_t x, std::size_t y, int) {
        const double value = filming.scene(x, y, y % 2 == 0 ? times.top : times.bottom);
        return std::round(value * format.maximum());
    });
}

}  // namespace pelwave::test
