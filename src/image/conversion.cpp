#include "image/conversion.hpp"

#include <algorithm>
#include <cmath>

#include "device/device_state.hpp"
#include "image/storage.hpp"

namespace pelwave {

using namespace detail;

namespace {

std::uint32_t number_kind(const Format& format) {
    if (format.is_float()) return format.type() == SampleType::f16 ? number_is_half : number_is_float;
    if (format.meaning() == Meaning::itself) return number_is_integer;
    return format.meaning() == Meaning::normalised ? number_is_normalised : number_is_fixed_point;
}

std::uint32_t way_between(const SampleAccess& from, const SampleAccess& to) {
    if (from.number != to.number) return convert_by_value;
    if (from.minimum == to.minimum && from.maximum == to.maximum && from.scale == to.scale &&
        from.value_offset == to.value_offset) {
        return convert_by_bits;
    }
    if (from.number == number_is_integer) return convert_by_clamping;
    return from.number == number_is_normalised ? convert_by_ratio : convert_by_value;
}

KernelName conversion_kernel(const Device& device, std::string_view name) {
    return {device.state().programs().get("image/conversion.cl"), name};
}

/// The range of any number of images, kept on the device as one range for each work-item.
class RangeFinder {
public:
    explicit RangeFinder(const Device& device)
        : size_(Launch::covering(256 * device.info().limits.compute_units)),
          ranges_(size_.groups * size_.group_size, {HUGE_VALF, -HUGE_VALF}),
          buffer_(device.state().upload_table(ranges_)) {}

    void add(const Image& image) {
        image.device().state().queue().launch("find range", conversion_kernel(image.device(), "widen_ranges"), size_,
                                              {access_to(image), image.storage().buffer, buffer_});
    }

    ValueRange result(Queue& queue) {
        queue.read("find range", buffer_, ranges_.data(), Rows::run(std::span(ranges_).size_bytes()));
        queue.finish();
        ValueRange all{HUGE_VAL, -HUGE_VAL};
        for (const auto& [least, greatest] : ranges_) {
            all = {std::min<double>(all.least, least), std::max<double>(all.greatest, greatest)};
        }
        return all.least <= all.greatest ? all : ValueRange{};
    }

private:
    Launch size_;
    std::vector<std::array<float, 2>> ranges_;
    Buffer buffer_;
};

}  // namespace

SampleAccess detail::access_to(const Image& image, bool as_fraction) {
    const Shape& shape = image.shape();
    const Format format =
        as_fraction && number_kind(shape.format) == number_is_integer ? shape.format.normalised() : shape.format;
    const auto sample_bytes = static_cast<std::uint32_t>(size_of(format.type()));
    return {.offset = image.offset().count(),
            .pixel_step = static_cast<std::int64_t>(format.pixel_bytes()),
            .row_step = image.pitches().row.count(),
            .slice_step = image.pitches().slice.count(),
            .component_step = shape.planes > 1 ? image.pitches().plane.count() : sample_bytes,
            .minimum = format.minimum(),
            .maximum = format.maximum(),
            .width = static_cast<std::uint32_t>(shape.extent.width),
            .height = static_cast<std::uint32_t>(shape.extent.height),
            .depth = static_cast<std::uint32_t>(shape.extent.depth),
            .components = static_cast<std::uint32_t>(shape.components()),
            .sample_bytes = sample_bytes,
            .number = number_kind(format),
            .blue_first = format.is_blue_first() ? 1U : 0U,
            .scale = static_cast<float>(format.scale()),
            .reciprocal = static_cast<float>(1 / format.scale()),
            .value_offset = static_cast<float>(format.offset())};
}

void detail::enqueue_conversion(const Image& source, const Image& target) {
    const auto is_normalised = [](const Image& image) { return image.shape().format.meaning() == Meaning::normalised; };
    const SampleAccess from = access_to(source, is_normalised(target));
    const SampleAccess to = access_to(target, is_normalised(source));
    target.device().state().queue().launch(
        "convert", conversion_kernel(target.device(), "convert_pixels"),
        Launch::covering(target.shape().extent.pixels()),
        {from, source.storage().buffer, to, target.storage().buffer, way_between(from, to)});
}

ValueRange value_range(const Image& picture) {
    RangeFinder finder(picture.device());
    finder.add(picture);
    return finder.result(picture.device().state().queue());
}

ValueRange value_range(const Device& device, const HostView& picture) {
    RangeFinder finder(device);
    Queue& queue = device.state().queue();
    queue.finish_after([&] {
        for_each_piece(device, picture, [&](const Box& box, const Image& piece) {
            enqueue_upload(queue, picture.crop(box), piece);
            finder.add(piece);
        });
    });
    return finder.result(queue);
}

}  // namespace pelwave
