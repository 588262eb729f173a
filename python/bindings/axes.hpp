#pragma once

#include "values.hpp"

// Between NumPy's axes and the library's shapes. Components come last, and a volume has four axes.
namespace pelwave::python {

/// A `pelwave.Format`: a format apart from its channels.
struct SampleFormat {
    SampleType type = SampleType::u8;
    int bits = 0;
    bool normalised = false;
    bool blue_first = false;
    /// Scale and offset, or nothing.
    std::vector<float> fixed_point{};

    static SampleFormat from(nb::handle format);
    [[nodiscard]] Format with_channels(int channels) const;
};

using Axes = std::span<const Py_ssize_t>;

/// More than four components are always planes. With `layered`, the first axis counts separate pictures.
Shape shape_for(Axes sizes, const SampleFormat& format, bool planar, bool layered);

struct Placement {
    Shape shape;
    Pitches pitches{};
    /// From the first sample to the lowest address, and from there to the end.
    std::ptrdiff_t lowest = 0;
    std::size_t bytes = 0;
};

/// Nothing if pitches cannot describe the strides.
std::optional<Placement> placement_for(Axes sizes, Axes strides, const SampleFormat& format, bool layered);

/// Of a `pelwave.formats.Layout`.
Shape shape_of_layout(nb::handle layout);

/// `flat` is (x, y, width, height).
Box box_of(nb::handle flat, nb::handle z, nb::handle depth);

/// The fields of a `pelwave.formats.Layout`.
nb::dict describe(const Shape& shape);

}  // namespace pelwave::python
