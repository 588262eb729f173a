#include "codec/encode/original.hpp"

#include <cmath>
#include <cstring>

#include "codec/frame_layout.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// `stored` is the layout of one plane, or of an interleaved frame. The planes follow each other from `start`.
RowReader stored_rows(const Source& frame, const FrameLayout& stored, std::uint64_t start) {
    return [&frame, stored, start](std::size_t top, const WritableView& rows) {
        FrameLayout one_row = stored;
        one_row.extent.height = 1;
        one_row.bottom_up = false;
        std::vector<std::uint8_t> packed(one_row.is_plain() ? 0 : one_row.bytes());
        for (int plane = 0; plane < rows.shape().planes; ++plane) {
            for (std::size_t y = 0; y < rows.shape().extent.height; ++y) {
                const std::size_t row = stored.bottom_up ? stored.extent.height - 1 - top - y : top + y;
                const std::span plain(reinterpret_cast<std::uint8_t*>(rows.row(y, plane)), rows.shape().row_bytes());
                frame.read(start + plane * stored.bytes() + row * one_row.bytes(), packed.empty() ? plain : packed);
                if (!packed.empty()) unpack(one_row, packed, plain);
            }
        }
    };
}

FrameLayout plane_layout(const FrameLayout& layout, int component) {
    return {.extent = layout.extent_of(component),
            .bits = layout.bits,
            .is_signed = layout.is_signed,
            .big_endian = layout.big_endian};
}

/// Calls `visit(first_row, rows)` for a part's rows from `top` to `bottom`, a few at a time.
template <typename Visit>
void for_each_band_of_rows(const Original::Part& part, std::size_t top, std::size_t bottom, Visit&& visit) {
    constexpr std::size_t band_bytes = 8 << 20;
    Shape shape = part.shape;
    const std::size_t most_rows = band_bytes / (shape.row_bytes() * shape.planes) + 1;
    for (; top < bottom; top += shape.extent.height) {
        shape.extent.height = std::min(most_rows, bottom - top);
        const HostImage rows(shape);
        part.read(top, rows.view());
        visit(top, rows.view());
    }
}

/// A row of one component. Floats give their bits.
void read_integers(const HostView& picture, std::size_t y, int component, std::vector<std::int64_t>& row) {
    const Format& format = picture.shape().format;
    const SampleType type = format.is_float() ? Format::integer(format.bits(), true).type() : format.type();
    row.resize(picture.shape().extent.width);
    visit_sample_type(type, [&](auto sample) {
        if constexpr (std::is_integral_v<decltype(sample)>) {
            const std::byte* from =
                picture.row(y, component / format.channels()) + component % format.channels() * sizeof sample;
            const std::size_t step = format.pixel_bytes();
            for (std::size_t x = 0; x < row.size(); ++x) {
                std::memcpy(&sample, from + x * step, sizeof sample);
                row[x] = +sample;
            }
        }
    });
}

double squared_error(const HostView& first, const HostView& second) {
    std::vector<std::int64_t> a;
    std::vector<std::int64_t> b;
    double sum = 0;
    for (std::size_t y = 0; y < first.shape().extent.height; ++y) {
        for (int component = 0; component < first.shape().components(); ++component) {
            read_integers(first, y, component, a);
            read_integers(second, y, component, b);
            for (std::size_t x = 0; x < a.size(); ++x) {
                const auto error = static_cast<double>(a[x] - b[x]);
                sum += error * error;
            }
        }
    }
    return sum;
}

}  // namespace

Shape frame_shape(const FrameLayout& layout) {
    validate(layout);
    if (layout.is_subsampled()) fail(ErrorKind::argument, "the components of {} differ in size", to_string(layout));
    const int channels = layout.interleaved ? layout.components : 1;
    return {layout.extent, Format::integer(layout.bits, layout.is_signed, channels), layout.components / channels};
}

RowReader row_reader(const Source& frame, const FrameLayout& layout) {
    check_frame(layout, frame.size());
    return stored_rows(frame, layout.interleaved ? layout : plane_layout(layout, 0), 0);
}

Original Original::of(const Image& picture) {
    const auto read = [picture](std::size_t top, const WritableView& rows) {
        download(picture.crop({0, top, rows.shape().extent.width, rows.shape().extent.height}), rows);
    };
    return {{{picture.shape(), read}}};
}

Original Original::of(const HostView& picture) {
    const auto read = [picture](std::size_t top, const WritableView& rows) {
        for (int plane = 0; plane < rows.shape().planes; ++plane) {
            for (std::size_t y = 0; y < rows.shape().extent.height; ++y) {
                std::memcpy(rows.row(y, plane), picture.row(top + y, plane), rows.shape().row_bytes());
            }
        }
    };
    return {{{picture.shape(), read}}};
}

Original Original::of(const Source& frame, const FrameLayout& layout) {
    if (!layout.is_subsampled()) return {{{frame_shape(layout), row_reader(frame, layout)}}};
    Original original;
    std::uint64_t start = 0;
    for (int c = 0; c < layout.components; ++c) {
        const FrameLayout plane = plane_layout(layout, c);
        original.parts.push_back({frame_shape(plane), stored_rows(frame, plane, start)});
        start += plane.bytes();
    }
    return original;
}

double Original::psnr_of(const Device& device, const Source& file) const {
    std::vector<std::size_t> tops(parts.size());
    double error = 0;
    const auto compare = [&](const std::vector<HostView>& strip) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
            const Extent extent = strip.at(i).shape().extent;
            for_each_band_of_rows(
                parts[i], tops[i], tops[i] + extent.height, [&](std::size_t top, const HostView& rows) {
                    error += squared_error(rows,
                                           strip[i].crop({0, top - tops[i], extent.width, rows.shape().extent.height}));
                });
            tops[i] += extent.height;
        }
    };
    Decoder(device, {.planar = parts.size() > 1, .colours = Colours::components}).decode_strips(file, compare);

    double samples = 0;
    for (const Part& part : parts) samples += static_cast<double>(part.shape.extent.pixels()) * part.shape.components();
    const double peak = std::ldexp(1, parts[0].shape.format.bits()) - 1;
    return 10 * std::log10(peak * peak * samples / error);
}

/// The kernels only tell that there is such a sample; this finds it.
void Original::fail_for_sample_out_of_range() const {
    int first_component = 0;
    std::vector<std::int64_t> row;
    for (const Part& part : parts) {
        const Format& format = part.shape.format;
        const auto is_outside = [least = format.minimum(), most = format.maximum()](std::int64_t sample) {
            return sample < least || sample > most;
        };
        for_each_band_of_rows(part, 0, part.shape.extent.height, [&](std::size_t top, const HostView& rows) {
            for (std::size_t y = 0; y < rows.shape().extent.height; ++y) {
                for (int c = 0; c < part.shape.components(); ++c) {
                    read_integers(rows, y, c, row);
                    const auto found = std::find_if(row.begin(), row.end(), is_outside);
                    if (found == row.end()) continue;
                    fail(ErrorKind::argument,
                         "the sample at ({}, {}) of component {} is {}, outside the {}-bit range of {} to {}",
                         found - row.begin(), top + y, first_component + c, *found, format.bits(), format.minimum(),
                         format.maximum());
                }
            }
        });
        first_component += part.shape.components();
    }
    fail(ErrorKind::argument, "the picture changed while it was being encoded");
}

}  // namespace pelwave
