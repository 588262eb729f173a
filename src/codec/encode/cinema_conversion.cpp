#include "codec/encode/cinema_conversion.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "codec/colour/colour_table.hpp"
#include "image/staging/side_by_side.hpp"
#include "ops/placement.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

Extent container_for(Fit fit, Extent picture, double aspect, Extent full) {
    const std::size_t scale = full.width / 2048;
    const Extent flat{1998 * scale, 1080 * scale}, scope{2048 * scale, 858 * scale};
    if (fit == Fit::none) return picture;
    if (fit == Fit::automatic && picture == full) return full;
    // Beyond 2.1, scope leaves less black than flat.
    if (fit == Fit::automatic) return aspect > 2.1 ? scope : flat;
    return fit == Fit::flat ? flat : fit == Fit::scope ? scope : full;
}

/// The largest size of that aspect. One that is a pixel or two from filling its container fills it.
Extent fitted_into(Extent container, double aspect) {
    const auto side = [](double exact, std::size_t most) {
        return exact + 2 >= static_cast<double>(most) ? most : std::max<std::size_t>(std::lround(exact), 1);
    };
    return {side(static_cast<double>(container.height) * aspect, container.width),
            side(static_cast<double>(container.width) / aspect, container.height)};
}

double lanczos(double distance) {
    const double angle = std::numbers::pi * distance;
    return distance == 0             ? 1
           : std::abs(distance) >= 3 ? 0
                                     : 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle);
}

SourceSample source_sample(const Format& format) {
    if (format.is_float()) return format.bits() == 16 ? source_half : source_float;
    if (format.is_signed() || size_of(format.type()) > 2 || format.is_blue_first()) {
        fail(ErrorKind::unsupported, "X'Y'Z' is made of unsigned samples of up to 16 bits or of floats, not of {}",
             to_string(format));
    }
    return format.type() == SampleType::u8 ? source_u8 : source_u16;
}

Launch rows_of(const DeviceState& device, std::size_t width, std::size_t rows, std::size_t planes) {
    const bool is_solo = device.team_size() == 1;
    return {Extent{divide_up<std::size_t>(width, is_solo ? 1024 : 128), rows, planes}, Extent{is_solo ? 1U : 128U}};
}

}  // namespace

CinemaConversion::CinemaConversion(const CinemaSource& source, std::span<const Shape> planes,
                                   std::span<const Extent> subsampling, Extent largest)
    : colours_(source.colours), components_(colour_count(colours_.space)) {
    const Extent from = planes[0].extent;
    if (from.pixels() == 0 || from.depth != 1)
        fail(ErrorKind::argument, "a cinema frame cannot be made of {}", to_string(planes[0]));
    const double aspect = source.pixel_aspect * static_cast<double>(from.width) / static_cast<double>(from.height);
    const Extent container = container_for(source.fit, from, aspect, largest);
    const Extent to = source.fit == Fit::none ? from : fitted_into(container, aspect);
    shape_ = {container, Format::integer(12), 3};
    // The profile refuses it.
    if (container.width > largest.width || container.height > largest.height) return;

    whole_.left = (container.width - to.width) / 2;
    whole_.top = (container.height - to.height) / 2;
    whole_.width = to.width;
    whole_.height = to.height;
    whole_.container_width = container.width;
    int component = 0;
    for (std::size_t plane = 0; plane < planes.size(); ++plane) {
        const auto taps_along = [&](int axis) {
            const auto spacing = static_cast<double>(subsampling[plane][axis]);
            return add_taps(planes[plane].extent[axis], to[axis],
                            static_cast<double>(from[axis]) / static_cast<double>(to[axis]) / spacing,
                            source.is_cosited.at(axis) ? 0.5 / spacing : 0.5);
        };
        const Format& format = planes[plane].format;
        const SourceBand band{.origin = 0,
                              .row_step = 0,
                              .column_step = 0,
                              .first_row = 0,
                              .rows = static_cast<std::uint32_t>(planes[plane].extent.height),
                              .sample = source_sample(format),
                              .scale = format.is_float() ? 1 : 1 / static_cast<float>(format.maximum()),
                              .first_wide = 0,
                              .across = taps_along(0),
                              .down = taps_along(1)};
        for (int c = 0; c < planes[plane].components() && component < components_; ++c)
            whole_.sources[component++] = band;
    }
    if (scratch_bytes() > INT32_MAX)
        fail(ErrorKind::limit, "a picture of {} rows is too tall to be fitted to a cinema container", from.height);
}

/// New sample n lies at (n + 0.5) * scale - shift among the old ones. Weights beyond the edges go to the edges.
Taps CinemaConversion::add_taps(std::size_t from, std::size_t to, double scale, double shift) {
    const double widening = std::max(scale, 1.0);
    const auto last = static_cast<std::int64_t>(from) - 1;
    const std::int64_t reach = scale == 1 && shift == 0.5 ? 1 : 2 * std::lround(std::ceil(3 * widening));
    const std::int64_t count = std::min(reach, last + 1);
    const Taps taps{static_cast<std::uint32_t>(taps_.size()), static_cast<std::uint32_t>(count)};
    for (std::size_t sample = 0; sample < to; ++sample) {
        const double centre = (static_cast<double>(sample) + 0.5) * scale - shift;
        const std::int64_t start = std::lround(std::floor(centre)) - (reach - 1) / 2;
        const std::int64_t first = std::clamp<std::int64_t>(start, 0, last + 1 - count);
        std::vector<double> weights(count);
        double sum = 0;
        for (std::int64_t old = start; old < start + reach; ++old) {
            const double weight = lanczos((static_cast<double>(old) - centre) / widening);
            weights[std::clamp<std::int64_t>(old, 0, last) - first] += weight;
            sum += weight;
        }
        taps_.push_back(static_cast<std::int32_t>(first));
        for (const double weight : weights)
            taps_.push_back(std::bit_cast<std::int32_t>(static_cast<float>(weight / sum)));
    }
    return taps;
}

std::size_t CinemaConversion::scratch_bytes() const {
    std::size_t rows = 0;
    for (const SourceBand& band : whole_.sources) rows += band.rows;
    return rows * whole_.width * sizeof(float);
}

CinemaJob CinemaConversion::job_for(std::size_t first_row, std::size_t rows) const {
    CinemaJob job = whole_;
    job.first_row = first_row;
    job.rows = rows;
    const auto within_picture = [&](std::size_t row) {
        return std::clamp<std::size_t>(row, job.top, job.top + job.height - 1) - job.top;
    };
    std::uint32_t wide_samples = 0;
    for (SourceBand& band : std::span(job.sources, components_)) {
        const auto first_tap = [&](std::size_t row) {
            return taps_[band.down.first_word + within_picture(row) * (band.down.taps + 1)];
        };
        band.first_row = first_tap(first_row);
        band.rows = first_tap(first_row + rows - 1) + band.down.taps - band.first_row;
        band.first_wide = std::exchange(wide_samples, wide_samples + band.rows * job.width);
    }
    return job;
}

Patch CinemaConversion::enqueue(Workspace& workspace, Queue& queue, CinemaJob job,
                                std::span<const Patch> planes) const {
    DeviceState& device = workspace.device();
    std::call_once(has_tables_, [&] {
        const ColourTable table = colour_table(colours_);
        tables_ = {device.upload_table(taps_), device.upload_table(std::vector{table.steps}),
                   device.upload_table(table.nodes)};
    });
    std::size_t most_rows = 0;
    int component = 0;
    for (const Patch& plane : planes) {
        for (int c = 0; c < plane.shape.components() && component < components_; ++c) {
            SourceBand& band = job.sources[component++];
            const Placement place = Placement::of(plane, 0, band.first_row).from_component(c);
            band.origin = place.at(0, 0);
            band.row_step = static_cast<std::int32_t>(place.row_step);
            band.column_step = static_cast<std::int32_t>(place.column_step);
            most_rows = std::max<std::size_t>(most_rows, band.rows);
        }
    }
    SideBySide memory;
    Patch frame = memory.add({{job.container_width, job.rows}, shape_.format, 3});
    frame.memory = workspace.buffer("cinema frame").reserve(memory.bytes());
    job.row_step = frame.pitches.row.count() / 2;
    job.plane_step = frame.pitches.plane.count() / 2;
    const SourceBand& last = job.sources[components_ - 1];
    const Buffer& wide = workspace.buffer("resampled rows")
                             .reserve((last.first_wide + std::size_t{last.rows} * job.width) * sizeof(float));

    const Program* const program = device.programs().get("codec/encode/cinema_conversion.cl");
    device.in_turn([&] {
        queue.launch("resample rows", {program, "resample_rows"}, rows_of(device, job.width, most_rows, components_),
                     {job, planes[0].memory, tables_.taps, wide});
        queue.launch("finish as X'Y'Z'", {program, "finish_as_xyz"}, rows_of(device, job.container_width, job.rows, 1),
                     {job, tables_.steps, tables_.colours, tables_.taps, wide, frame.memory});
    });
    return frame;
}

Patch CinemaConversion::enqueue(Workspace& workspace, Queue& queue, std::span<const Patch> planes) const {
    return enqueue(workspace, queue, job_for(0, shape_.extent.height), planes);
}

HostImage CinemaConversion::in_bands(const Device& device, const SourceImage& source) const {
    constexpr std::size_t band_rows = 32;
    std::vector<HostImage> parts;
    for (const SourceImage::Part& part : source.parts) part.read(0, parts.emplace_back(part.shape).view());

    HostImage frame(shape_);
    Workspace workspace(device.state());
    Queue queue = device.state().make_side_queue();
    for (std::size_t top = 0; top < shape_.extent.height; top += band_rows) {
        const CinemaJob job = job_for(top, std::min(band_rows, shape_.extent.height - top));
        SideBySide memory;
        std::vector<Patch> planes;
        std::vector<HostView> views;
        for (int part = 0, component = 0; component < components_; component += parts[part++].shape().components()) {
            const SourceBand& band = job.sources[component];
            views.push_back(parts[part].view().crop({0, band.first_row, parts[part].shape().extent.width, band.rows}));
            planes.push_back(memory.add(views.back().shape()));
        }
        const Buffer& samples = workspace.buffer("inputs").reserve(memory.bytes());
        for (std::size_t plane = 0; plane < planes.size(); ++plane) {
            planes[plane].memory = samples;
            upload(views[plane], image_of(device, planes[plane]));
        }
        Patch rows;
        queue.finish_after([&] { rows = enqueue(workspace, queue, job, planes); });
        download(image_of(device, rows), frame.view().crop({0, top, shape_.extent.width, job.rows}));
    }
    return frame;
}

}  // namespace pelwave::detail
