#pragma once

#include <cstdint>
#include <iterator>
#include <memory>
#include <span>
#include <type_traits>

#include <pelwave/export.hpp>
#include <pelwave/shape.hpp>

namespace pelwave {

class Device;

namespace detail {
struct Part;
}

/// A picture in host memory that somebody else owns.
class PELWAVE_API HostView {
public:
    /// `memory` starts at the lowest address, which with a negative row pitch is that of the last row.
    /// Throws if a pitch is too small, or if `memory` ends before the picture does.
    HostView(std::span<const std::byte> memory, const Shape& shape, Pitches pitches = {});

    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] const Pitches& pitches() const { return pitches_; }
    [[nodiscard]] const std::byte* row(std::size_t y, int plane = 0, std::size_t z = 0) const {
        return data_ + pitches_.offset_of(y, z, plane);
    }

    /// One stored number, for inspection. Components count the channels, as they lie, or the planes.
    [[nodiscard]] double sample(std::size_t x, std::size_t y, int component = 0, std::size_t z = 0) const;

    /// These make no copy.
    [[nodiscard]] HostView crop(const Box& box) const;
    [[nodiscard]] HostView upside_down() const;
    [[nodiscard]] HostView as(Dimensions dimensions) const;
    /// The same bytes under another format with pixels of the same size, such as `bgra8`.
    [[nodiscard]] HostView as(const Format& format) const;

private:
    [[nodiscard]] PELWAVE_HIDDEN HostView part(const detail::Part& part) const;

    const std::byte* data_;
    Shape shape_;
    Pitches pitches_;
};

/// A view whose samples may be written.
class WritableView : public HostView {
public:
    WritableView(std::span<std::byte> memory, const Shape& shape, Pitches pitches = {})
        : HostView(memory, shape, pitches) {}

    [[nodiscard]] std::byte* row(std::size_t y, int plane = 0, std::size_t z = 0) const {
        return const_cast<std::byte*>(HostView::row(y, plane, z));
    }
    [[nodiscard]] WritableView crop(const Box& box) const { return WritableView(HostView::crop(box)); }
    [[nodiscard]] WritableView upside_down() const { return WritableView(HostView::upside_down()); }
    [[nodiscard]] WritableView as(Dimensions dimensions) const { return WritableView(HostView::as(dimensions)); }
    [[nodiscard]] WritableView as(const Format& format) const { return WritableView(HostView::as(format)); }

private:
    explicit WritableView(const HostView& writable) : HostView(writable) {}
};

/// A packed, interleaved view of a vector, array or span of samples; writable unless they are const.
template <std::ranges::borrowed_range Samples>
auto view(Samples&& samples, Extent extent, int channels = 1, int bits = 0) {
    const std::span all(std::data(samples), std::size(samples));
    using Sample = typename decltype(all)::element_type;
    constexpr SampleType type = sample_type_of<std::remove_const_t<Sample>>();
    const Shape shape{extent, Format(type, channels, bits)};
    if constexpr (std::is_const_v<Sample>) {
        return HostView(std::as_bytes(all), shape);
    } else {
        return WritableView(std::as_writable_bytes(all), shape);
    }
}

/// A packed picture in host memory, with unset samples at first. Copies share the memory.
class PELWAVE_API HostImage {
public:
    explicit HostImage(const Shape& shape);

    /// In pinned memory, for transfers at the link's full speed.
    HostImage(const Device& device, const Shape& shape);

    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] std::span<std::byte> bytes() const { return {memory_.get(), shape_.packed_bytes()}; }
    [[nodiscard]] WritableView view() const { return {bytes(), shape_}; }

private:
    Shape shape_;
    std::shared_ptr<std::byte> memory_;
};

}  // namespace pelwave
