#pragma once

#include "support/devices.hpp"
#include "support/pictures.hpp"

namespace pelwave::test {

/// Its images are at most 24x5x3 and its allocations 4 KiB, so that small pictures take many tiles and pieces.
/// If `specialised`, it builds the kernels that large pictures get, one for each set of formats.
const Device& tiny_device(bool specialised = false);

Storage random_storage(Random& random);

/// Memory with odd gaps between rows, slices and planes, and every other time bottom-up.
struct PaddedMemory {
    PaddedMemory(const Shape& shape, Random& random) {
        const std::size_t row = shape.row_bytes() + (random.one_in(2) ? 0 : random.size(1, 9));
        const std::size_t slice = row * shape.extent.height + (random.one_in(2) ? 0 : random.size(1, 9));
        const std::size_t plane = slice * shape.extent.depth + random.size(0, 3);
        pitches = {random.one_in(2) ? Bytes(row) : -Bytes(row), Bytes(slice), Bytes(plane)};
        bytes.assign(plane * shape.planes, gap);
    }

    static constexpr std::byte gap{0xEE};
    Pitches pitches;
    std::vector<std::byte> bytes;
};

enum class Place { buffer, image, packed_4, packed_16, host, callback };
constexpr int place_count = 6;

/// A picture for an operation to read or write. At random it is a part of a larger one, or upside down.
class PlacedPicture {
public:
    PlacedPicture(const Device& device, const Shape& shape, Place place, Random& random);
    PlacedPicture(const Device& device, const HostImage& content, Place place, Random& random);

    [[nodiscard]] Input input() const;
    [[nodiscard]] Output output() const;
    [[nodiscard]] HostImage content() const;

private:
    Place place_;
    std::shared_ptr<PaddedMemory> memory_;
    WritableView view_;
    std::optional<Image> image_;
};

/// The values that a picture stands for, in host doubles, with a border.
class ValueTwin {
public:
    explicit ValueTwin(const HostView& picture, Border border = Border::clamp);

    /// Components count red first. One that the picture lacks is 0, but for an opaque alpha.
    [[nodiscard]] double at(std::int64_t x, std::int64_t y, std::int64_t z, int component) const;

private:
    HostView picture_;
    Border border_;
};

using Expectation = std::function<double(std::int64_t x, std::int64_t y, std::int64_t z, int component)>;

/// Whether each value is the expected one, as nearly as the format holds it and within `tolerance`.
testing::AssertionResult holds(const HostImage& picture, const Expectation& expected, double tolerance = 0);

bool same_bytes(const HostImage& a, const HostImage& b);

}  // namespace pelwave::test
