#include "image/conversion.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "image/kernel/pixel_kernel.hpp"
#include "image/shape.hpp"

namespace pelwave {

using namespace detail;

Picture detail::viewed_as(const Picture& picture, const Format& format) {
    Shape shape = shape_of(picture);
    const Format own = std::exchange(shape.format, format);
    if (own == format) return picture;
    if (const auto* image = std::get_if<Image>(&picture)) return image->as(format);
    if (const auto* expression = std::get_if<Expression>(&picture)) return expression->as(format);
    if (const auto* view = std::get_if<HostView>(&picture)) return view->as(format);
    if (const auto* view = std::get_if<WritableView>(&picture)) return view->as(format);
    if (const auto* producer = std::get_if<Producer>(&picture)) {
        return Producer{shape, [own, produce = producer->produce](const Box& box, const WritableView& pixels) {
                            produce(box, pixels.as(own));
                        }};
    }
    return Consumer{shape, [own, consume = std::get<Consumer>(picture).consume](
                               const Box& box, const HostView& pixels) { consume(box, pixels.as(own)); }};
}

Format detail::as_stored(const Format& format) {
    const Format plain(format.type(), format.channels(), format.bits());
    return format.is_blue_first() ? plain.blue_first() : plain;
}

Picture detail::as_stored(const Picture& picture) {
    return viewed_as(picture, as_stored(shape_of(picture).format));
}

Picture detail::as_fractions(const Picture& picture) {
    const Format format = shape_of(picture).format;
    return is_plain_integer(format) ? viewed_as(picture, format.normalised()) : picture;
}

std::vector<Picture> detail::with_common_meaning(std::vector<Picture> pictures) {
    const auto is_normalised = [](const Picture& picture) {
        return shape_of(picture).format.meaning() == Meaning::normalised;
    };
    if (std::ranges::any_of(pictures, is_normalised)) std::ranges::transform(pictures, pictures.begin(), as_fractions);
    return pictures;
}

std::map<std::string, std::string> detail::conversion_defines(const Format& from, const Format& to) {
    const auto numbers_of = [](const Format& format) {
        return std::tuple(format.is_float(), format.minimum(), format.maximum(), format.scale(), format.offset());
    };
    const bool both_integers = !from.is_float() && !to.is_float() && from.meaning() == to.meaning();
    const char* way = "BY_VALUE";
    if (both_integers && from.meaning() == Meaning::itself) way = "BY_CLAMPING";
    if (both_integers && from.meaning() == Meaning::normalised) way = "BY_RATIO";
    if (numbers_of(from) == numbers_of(to)) way = "BY_BITS";
    return {{way, "1"}};
}

Job detail::copy_job(const Device& device, const Input& source, const Output& target) {
    check_convertible(source.shape(), target.shape());
    const std::vector<Picture> both = with_common_meaning({source.picture(), target.picture()});
    return PixelKernel::built_in(device, "image/copy.cl",
                                 {.defines = conversion_defines(shape_of(both[0]).format, shape_of(both[1]).format)})
        .keep_nans()
        .job({both[0], both[1]});
}

void copy(const Device& device, const Input& source, const Output& target) {
    run_job(device, copy_job(device, source, target));
}

Expression convert(const Expression& source, const Format& format) {
    return deferred(source.device(), reformatted(source.shape(), format),
                    [&](const Output& target) { copy(source.device(), source, target); });
}

void copy(const Image& source, const Image& target) {
    copy(target.device(), source, target);
}

}  // namespace pelwave
