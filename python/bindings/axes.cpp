#include "axes.hpp"

#include <algorithm>

namespace pelwave::python {

namespace {

struct FourAxes {
    Py_ssize_t z;
    Py_ssize_t y;
    Py_ssize_t x;
    Py_ssize_t component;
};

FourAxes padded(Axes axes, Py_ssize_t absent) {
    switch (axes.size()) {
        case 1: return {absent, absent, axes[0], absent};
        case 2: return {absent, axes[0], axes[1], absent};
        case 3: return {absent, axes[0], axes[1], axes[2]};
        case 4: return {axes[0], axes[1], axes[2], axes[3]};
        default:
            throw Error(ErrorKind::argument,
                        "a picture has the axes (width), (height, width), (height, width, components) or (depth, "
                        "height, width, components), and this one has " +
                            std::to_string(axes.size()));
    }
}

}  // namespace

SampleFormat SampleFormat::from(nb::handle format) {
    SampleFormat result{value_of<SampleType>("the sample type", format.attr("dtype").attr("name"))};
    Keywords(nb::cast<nb::dict>(format.attr("__dict__")))
        .take("bits", result.bits)
        .take("normalised", result.normalised)
        .take("blue_first", result.blue_first)
        .take("fixed_point", result.fixed_point);
    return result;
}

Format SampleFormat::with_channels(int channels) const {
    Format format(type, channels, bits);
    if (!fixed_point.empty()) {
        if (fixed_point.size() != 2 || format != Format(SampleType::u16, channels)) {
            throw Error(ErrorKind::argument, "fixed point is a scale and an offset, for all the bits of uint16");
        }
        format = Format::fixed_point(fixed_point[0], fixed_point[1], channels);
    }
    if (normalised) format = format.normalised();
    return blue_first ? format.blue_first() : format;
}

Shape shape_for(Axes sizes, const SampleFormat& format, bool planar, bool layered) {
    const auto [depth, height, width, components] = padded(sizes, 1);
    if (std::ranges::min(sizes) < 0) throw Error(ErrorKind::argument, "a picture's sizes cannot be negative");
    if (components < 1 || components > INT_MAX) {
        throw Error(ErrorKind::argument, "a picture cannot have " + std::to_string(components) + " components");
    }
    const int channels = planar || components > 4 ? 1 : static_cast<int>(components);
    const Dimensions dimensions = sizes.size() == 1   ? Dimensions::d1
                                  : sizes.size() == 4 ? (layered ? Dimensions::d2_array : Dimensions::d3)
                                                      : (layered ? Dimensions::d1_array : Dimensions::d2);
    return {{static_cast<std::size_t>(width), static_cast<std::size_t>(height), static_cast<std::size_t>(depth)},
            format.with_channels(channels),
            static_cast<int>(components) / channels,
            dimensions};
}

std::optional<Placement> placement_for(Axes sizes, Axes strides, const SampleFormat& format, bool layered) {
    const FourAxes size = padded(sizes, 1);
    const FourAxes stride = padded(strides, 0);
    const auto sample = static_cast<Py_ssize_t>(size_of(format.type));
    if (std::ranges::min(sizes) == 0) return Placement{shape_for(sizes, format, false, layered)};

    // The stride of an axis of one item means nothing.
    const bool interleaved = size.component <= 4 && (size.component == 1 || stride.component == sample);
    const Py_ssize_t pixel = interleaved ? sample * size.component : sample;
    if ((size.x > 1 && stride.x != pixel) || (format.blue_first && !interleaved)) return std::nullopt;
    Py_ssize_t span = pixel * size.x;
    bool fits = true;
    const auto pitch = [&](Py_ssize_t count, Py_ssize_t step) {
        if (count == 1) return Bytes();
        fits = fits && step >= span && step % sample == 0;
        span += (count - 1) * step;
        return Bytes(step);
    };
    const Bytes row = pitch(size.y, std::abs(stride.y));
    const Pitches pitches{stride.y < 0 ? -row : row, pitch(size.z, stride.z),
                          pitch(interleaved ? 1 : size.component, stride.component)};
    if (!fits) return std::nullopt;
    return Placement{shape_for(sizes, format, !interleaved, layered), pitches,
                     std::min<Py_ssize_t>(stride.y, 0) * (size.y - 1), static_cast<std::size_t>(span)};
}

Shape shape_of_layout(nb::handle layout) {
    return shape_for(value_of<std::vector<Py_ssize_t>>("a size", layout.attr("shape")),
                     SampleFormat::from(layout.attr("format")), value_of<bool>("planar", layout.attr("planar")),
                     value_of<bool>("layered", layout.attr("layered")));
}

Box box_of(nb::handle flat, nb::handle z, nb::handle depth) {
    auto box = value_of<Box>("a box", flat);
    read({"z", z}, box.z);
    read({"depth", depth}, box.depth);
    return box;
}

nb::dict describe(const Shape& shape) {
    const auto [width, height, depth] = shape.extent;
    const Format& format = shape.format;
    const bool is_deep = shape.dimensions == Dimensions::d3 || shape.dimensions == Dimensions::d2_array;
    nb::dict fields;
    fields["shape"] = is_deep                              ? nb::make_tuple(depth, height, width, shape.components())
                      : shape.components() > 1             ? nb::make_tuple(height, width, shape.components())
                      : shape.dimensions == Dimensions::d1 ? nb::make_tuple(width)
                                                           : nb::make_tuple(height, width);
    const nb::object fixed_point = format.meaning() == Meaning::fixed_point
                                       ? nb::object(nb::make_tuple(format.scale(), format.offset()))
                                       : nb::none();
    fields["format"] = nb::make_tuple(name_of(format.type()), format.bits(), format.meaning() == Meaning::normalised,
                                      format.is_blue_first(), fixed_point);
    fields["planar"] = shape.planes > 1;
    fields["layered"] = shape.dimensions == Dimensions::d1_array || shape.dimensions == Dimensions::d2_array;
    return fields;
}

}  // namespace pelwave::python
