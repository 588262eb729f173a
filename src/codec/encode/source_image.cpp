#include "codec/encode/source_image.hpp"

#include <cmath>
#include <cstring>

#include "image/frame_layout.hpp"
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
void for_each_band_of_rows(const SourceImage::Part& part, std::size_t top, std::size_t bottom, Visit&& visit) {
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

/// Of a component of `rows` against one of `decoded`, from that row of it on.
double squared_error(const HostView& rows, int component, const HostView& decoded, int decoded_component,
                     std::size_t top) {
    std::vector<std::int64_t> a;
    std::vector<std::int64_t> b;
    double sum = 0;
    for (std::size_t y = 0; y < rows.shape().extent.height; ++y) {
        read_integers(rows, y, component, a);
        read_integers(decoded, top + y, decoded_component, b);
        for (std::size_t x = 0; x < a.size(); ++x) {
            const auto error = static_cast<double>(a[x] - b[x]);
            sum += error * error;
        }
    }
    return sum;
}

/// For a view whose rows run downwards.
WritableView plane_of(const WritableView& rows, int plane) {
    const Shape shape{rows.shape().extent, rows.shape().format};
    return {{rows.row(0, plane), rows.row(shape.extent.height - 1, plane) + shape.row_bytes()},
            shape,
            {.row = rows.pitches().row}};
}

void copy_rows(const HostView& from, std::size_t top, const WritableView& rows) {
    for (int plane = 0; plane < rows.shape().planes; ++plane) {
        for (std::size_t y = 0; y < rows.shape().extent.height; ++y) {
            std::memcpy(rows.row(y, plane), from.row(top + y, plane), rows.shape().row_bytes());
        }
    }
}

void read_rows(const Input& plane, std::size_t top, const WritableView& rows) {
    const Box box{0, top, rows.shape().extent.width, rows.shape().extent.height};
    if (const auto* view = std::get_if<HostView>(&plane.picture())) return copy_rows(*view, top, rows);
    if (const auto* image = std::get_if<Image>(&plane.picture())) return download(image->crop(box), rows);
    if (const auto* lazy = std::get_if<Expression>(&plane.picture()))
        return lazy->crop(box).evaluate(rows.as(lazy->shape().format));
    const HostImage packed(rows.shape());
    std::get<Producer>(plane.picture()).produce(box, packed.view());
    copy_rows(packed.view(), 0, rows);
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

SourceImage SourceImage::of(const std::vector<Input>& planes, const std::vector<Extent>& subsampling) {
    SourceImage source;
    for (std::size_t first = 0, end = 1; first < planes.size(); first = end++) {
        const Shape own = planes[first].shape();
        while (end < planes.size() && own.components() == 1 && planes[end].shape() == own &&
               subsampling[end] == subsampling[first]) {
            ++end;
        }
        const std::vector<Input> alike(&planes[first], &planes[end - 1] + 1);
        const auto read = [alike](std::size_t top, const WritableView& rows) {
            for (int index = 0; index < std::ssize(alike); ++index)
                read_rows(alike[index], top, alike.size() == 1 ? rows : plane_of(rows, index));
        };
        source.parts.push_back({own, read});
        source.parts.back().shape.planes *= static_cast<int>(alike.size());
    }
    return source;
}

SourceImage SourceImage::of(const Source& source, std::uint64_t offset, const FrameLayout& layout) {
    if (!layout.is_subsampled()) {
        return {{{frame_shape(layout),
                  stored_rows(source, layout.interleaved ? layout : plane_layout(layout, 0), offset)}}};
    }
    SourceImage image;
    for (int c = 0; c < layout.components; ++c) {
        const FrameLayout plane = plane_layout(layout, c);
        image.parts.push_back({frame_shape(plane), stored_rows(source, plane, offset)});
        offset += plane.bytes();
    }
    return image;
}

double SourceImage::psnr_of(const Device& device, const Source& file) const {
    std::vector<std::size_t> tops(parts.size());
    double error = 0;
    const auto compare = [&](const std::vector<HostView>& strip) {
        // With several parts, the strip has a view for each component.
        for (std::size_t i = 0, first = 0; i < parts.size(); first += parts[i++].shape.components()) {
            const std::size_t height = strip.at(first).shape().extent.height;
            for_each_band_of_rows(parts[i], tops[i], tops[i] + height, [&](std::size_t top, const HostView& rows) {
                for (int c = 0; c < rows.shape().components(); ++c) {
                    const bool is_planar = parts.size() > 1;
                    error += squared_error(rows, c, strip[is_planar ? first + c : 0], is_planar ? 0 : c, top - tops[i]);
                }
            });
            tops[i] += height;
        }
    };
    Decoder(device, {.planar = parts.size() > 1, .colours = Colours::components}).decode_strips(file, compare);

    double samples = 0;
    for (const Part& part : parts) samples += static_cast<double>(part.shape.extent.pixels()) * part.shape.components();
    const double peak = std::ldexp(1, parts[0].shape.format.bits()) - 1;
    return 10 * std::log10(peak * peak * samples / error);
}

/// The kernels only tell that there is such a sample; this finds it.
void SourceImage::fail_for_sample_out_of_range() const {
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
