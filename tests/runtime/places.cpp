#include "runtime/places.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace pelwave::test {

namespace {

void copy_rows(const HostView& source, const WritableView& target) {
    const Shape& shape = source.shape();
    for (int plane = 0; plane < shape.planes; ++plane) {
        for (std::size_t row = 0; row < shape.extent.height * shape.extent.depth; ++row) {
            const std::size_t y = row % shape.extent.height;
            const std::size_t z = row / shape.extent.height;
            std::copy_n(source.row(y, plane, z), shape.row_bytes(), target.row(y, plane, z));
        }
    }
}

/// Walks back into the picture a step at a time; -1 stands for the zero border.
std::int64_t inside(std::int64_t coordinate, std::size_t extent, Border border) {
    const auto size = static_cast<std::int64_t>(extent);
    while (coordinate < 0 || coordinate >= size) {
        if (border == Border::zero) return -1;
        if (border == Border::clamp) coordinate += coordinate < 0 ? 1 : -1;
        if (border == Border::wrap) coordinate += coordinate < 0 ? size : -size;
        if (border == Border::reflect)
            coordinate = size == 1 ? 0 : coordinate < 0 ? -coordinate : 2 * size - 2 - coordinate;
        if (border == Border::mirror) coordinate = coordinate < 0 ? -1 - coordinate : 2 * size - 1 - coordinate;
    }
    return coordinate;
}

}  // namespace

const Device& tiny_device(bool specialised) {
    const auto open = [](std::uint64_t specialise_from) {
        return new Device(open_device(
            {.limits = {.allocation_bytes = 4096, .image = {24, 5, 3}}, .specialise_from_pixels = specialise_from}));
    };
    static const std::array devices{open(UINT64_MAX), open(0)};
    return *devices.at(specialised ? 1 : 0);
}

Storage random_storage(Random& random) {
    return static_cast<Storage>(random.small(1, 4));
}

PlacedPicture::PlacedPicture(const Device& device, const Shape& shape, Place place, Random& random)
    : place_(place),
      memory_(std::make_shared<PaddedMemory>(shape, random)),
      view_(memory_->bytes, shape, memory_->pitches) {
    if (place >= Place::host) return;
    const Point corner{random.one_in(2) ? 0 : random.size(1, 19),
                       shape.dimensions == Dimensions::d1 ? 0 : random.size(0, 2)};
    Shape whole = shape;
    whole.extent.width += corner.x + random.size(0, 1);
    whole.extent.height += corner.y;
    image_ =
        Image(device, whole, {static_cast<Storage>(1 + static_cast<int>(place))}).crop(Box::at(corner, shape.extent));
    if (random.one_in(3)) image_ = image_->upside_down();
}

PlacedPicture::PlacedPicture(const Device& device, const HostImage& content, Place place, Random& random)
    : PlacedPicture(device, content.shape(), place, random) {
    copy_rows(content.view(), view_);
    if (image_) upload(view_, *image_);
}

Input PlacedPicture::input() const {
    if (image_) return *image_;
    if (place_ == Place::host) return view_;
    return Producer{view_.shape(),
                    [view = view_](const Box& box, const WritableView& pixels) { copy_rows(view.crop(box), pixels); }};
}

Output PlacedPicture::output() const {
    if (image_) return *image_;
    if (place_ == Place::host) return view_;
    return Consumer{view_.shape(),
                    [view = view_](const Box& box, const HostView& pixels) { copy_rows(pixels, view.crop(box)); }};
}

HostImage PlacedPicture::content() const {
    if (image_) return download(*image_);
    HostImage packed(view_.shape());
    copy_rows(view_, packed.view());
    return packed;
}

ValueTwin::ValueTwin(const HostView& picture, Border border) : picture_(picture), border_(border) {}

double ValueTwin::at(std::int64_t x, std::int64_t y, std::int64_t z, int component) const {
    const Shape& shape = picture_.shape();
    if (component >= shape.components()) return component == 3 ? 1 : 0;
    x = inside(x, shape.extent.width, border_);
    y = inside(y, shape.extent.height, border_);
    z = inside(z, shape.extent.depth, border_);
    if (std::min({x, y, z}) < 0) return 0;
    const Format& format = shape.format;
    const double number = picture_.sample(x, y, format.is_blue_first() && component < 3 ? 2 - component : component, z);
    const double value = number * format.scale() + format.offset();
    return format.meaning() == Meaning::normalised ? std::max(value, -1.0) : value;
}

testing::AssertionResult holds(const HostImage& picture, const Expectation& expected, double tolerance) {
    const Format& format = picture.shape().format;
    const Region all = Region::of(picture.shape().extent);
    const ValueTwin twin(picture.view());
    const auto value_of = [&](std::int64_t number) {
        return static_cast<double>(number) * format.scale() + format.offset();
    };
    for (std::int64_t index = 0; index < all.x.end * all.y.end * all.z.end; ++index) {
        const std::int64_t x = index % all.x.end;
        const std::int64_t y = index / all.x.end % all.y.end;
        const std::int64_t z = index / all.x.end / all.y.end;
        for (int c = 0; c < picture.shape().components(); ++c) {
            double wanted = expected(x, y, z, c);
            double step = format.type() == SampleType::f16 ? std::max(std::abs(wanted) / 1024, 0x1p-24) : 0;
            if (!format.is_float()) {
                const bool is_normalised = format.meaning() == Meaning::normalised;
                wanted = std::clamp(wanted, std::max(value_of(format.minimum()), is_normalised ? -1 : -HUGE_VAL),
                                    value_of(format.maximum()));
                step = format.scale();
            }
            if (std::abs(twin.at(x, y, z, c) - wanted) <= step / 2 + tolerance) continue;
            return testing::AssertionFailure()
                   << twin.at(x, y, z, c) << " instead of " << wanted << " at (" << x << ", " << y << ", " << z
                   << ") of component " << c << " in " << to_string(picture.shape());
        }
    }
    return testing::AssertionSuccess();
}

bool same_bytes(const HostImage& a, const HostImage& b) {
    return a.shape() == b.shape() && std::memcmp(a.bytes().data(), b.bytes().data(), a.bytes().size()) == 0;
}

}  // namespace pelwave::test
