#include "image/frame.hpp"

#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave::detail {

namespace {

/// As SIZ allows.
constexpr std::size_t most_subsampling = 255;

void check_plane(const Input& plane, const Shape& first, const Device& device) {
    const Shape shape = plane.shape();
    check_shape(shape);
    if (const auto* image = std::get_if<Image>(&plane.picture())) check_on_device(*image, device);
    if (const auto* producer = std::get_if<Producer>(&plane.picture()); producer != nullptr && !producer->produce)
        fail(ErrorKind::argument, "a Producer needs a function");
    if (shape.format.type() != first.format.type() || shape.format.bits() != first.format.bits()) {
        fail(ErrorKind::argument, "a frame's planes have one type and depth, not {} and {}", to_string(first),
             to_string(shape));
    }
}

}  // namespace

std::vector<Extent> checked_subsampling(const Frame& frame, const Device& device) {
    if (frame.planes.empty()) fail(ErrorKind::argument, "a frame needs at least one plane");
    if (!frame.subsampling.empty() && frame.subsampling.size() != frame.planes.size()) {
        fail(ErrorKind::argument, "a frame of {} planes needs the subsampling of each or of none, not of {}",
             frame.planes.size(), frame.subsampling.size());
    }
    const Shape first = frame.planes[0].shape();
    std::vector<Extent> all;
    for (const Input& plane : frame.planes) {
        check_plane(plane, first, device);
        const Extent own = plane.shape().extent;
        Extent spacing = frame.subsampling.empty() ? Extent{1, 1} : frame.subsampling[all.size()];
        for (int axis = 0; axis < 2 && first.extent.pixels() > 0; ++axis) {
            if (frame.subsampling.empty() && own[axis] > 0) spacing[axis] = divide_up(first.extent[axis], own[axis]);
            if (spacing[axis] >= 1 && spacing[axis] <= most_subsampling &&
                divide_up(first.extent[axis], spacing[axis]) == own[axis]) {
                continue;
            }
            fail(ErrorKind::argument, "plane {} is {}x{}, which is not the first's {}x{} {}, rounded up", all.size(),
                 own.width, own.height, first.extent.width, first.extent.height,
                 frame.subsampling.empty() ? "divided by 1 to 255" : "divided by its subsampling");
        }
        all.push_back(spacing);
    }
    return all;
}

}  // namespace pelwave::detail
