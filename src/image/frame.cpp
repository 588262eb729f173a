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
    if (shape.format.type() != first.format.type()) {
        fail(ErrorKind::argument, "a frame's planes have one type of sample, not {} and {}", to_string(first),
             to_string(shape));
    }
}

}  // namespace

std::vector<Extent> checked_subsampling(const Frame& frame, const Device& device, Point origin) {
    if (frame.planes.empty()) fail(ErrorKind::argument, "a frame needs at least one plane");
    if (!frame.subsampling.empty() && frame.subsampling.size() != frame.planes.size()) {
        fail(ErrorKind::argument, "a frame of {} planes needs the subsampling of each or of none, not of {}",
             frame.planes.size(), frame.subsampling.size());
    }
    const Shape first = frame.planes[0].shape();
    const Extent whole = frame.extent.value_or(first.extent);
    std::vector<Extent> all;
    for (const Input& plane : frame.planes) {
        check_plane(plane, first, device);
        const Extent own = plane.shape().extent;
        Extent spacing = frame.subsampling.empty() ? Extent{1, 1} : frame.subsampling[all.size()];
        for (int axis = 0; axis < 2 && whole.pixels() > 0; ++axis) {
            const std::size_t start = axis == 0 ? origin.x : origin.y;
            if (frame.subsampling.empty() && own[axis] > 0) spacing[axis] = divide_up(whole[axis], own[axis]);
            if (spacing[axis] >= 1 && spacing[axis] <= most_subsampling &&
                divide_up(start + whole[axis], spacing[axis]) - divide_up(start, spacing[axis]) == own[axis]) {
                continue;
            }
            fail(ErrorKind::argument, "plane {} is {}x{}, which is not the first's {}x{} {}, rounded up", all.size(),
                 own.width, own.height, whole.width, whole.height,
                 frame.subsampling.empty() ? "divided by 1 to 255" : "divided by its subsampling");
        }
        all.push_back(spacing);
    }
    return all;
}

}  // namespace pelwave::detail
