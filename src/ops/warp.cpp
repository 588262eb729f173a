#include <pelwave/warp.hpp>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>

#include "image/conversion.hpp"
#include "image/shape.hpp"
#include "image/storage/patch.hpp"
#include "ops/separable.hpp"
#include "support/arithmetic.hpp"
#include "support/fail.hpp"

namespace pelwave {

using namespace detail;

namespace {

/// Gathers the places at which a piece samples.
struct Bounds {
    std::array<double, 2> least{HUGE_VAL, HUGE_VAL};
    std::array<double, 2> greatest{-HUGE_VAL, -HUGE_VAL};

    void add(int axis, double from, double to) {
        least.at(axis) = std::min(least.at(axis), from);
        greatest.at(axis) = std::max(greatest.at(axis), to);
    }

    /// With the neighbours that a filter reads. Kernels go no farther than 2^30.
    [[nodiscard]] Region region(const Region& piece) const {
        const auto whole = [](double place) {
            return static_cast<std::int64_t>(std::floor(std::clamp(place, -0x1p30, 0x1p30)));
        };
        Region region{{}, {}, piece.z};
        for (int axis = 0; axis < 2 && least[0] <= greatest[0]; ++axis)
            region[axis] = {whole(least.at(axis)) - 1, whole(greatest.at(axis)) + 3};
        return region;
    }
};

void check_geometry(const Shape& source, const Shape& target) {
    check_same_components(source, target);
    if (source.extent.depth != target.extent.depth)
        fail(ErrorKind::argument, "the slices stay, but the source is {} and the target {}", to_string(source),
             to_string(target));
}

/// Runs `work` on pictures of a common meaning, and if `keeps_bits` of one format too.
void move_samples(const Device& device, const Input& source, const Output& target, bool keeps_bits,
                  const std::function<void(const Picture&, const Picture&)>& work) {
    check_geometry(source.shape(), target.shape());
    const std::vector<Picture> both = with_common_meaning({source.picture(), target.picture()});
    if (!keeps_bits || conversion_defines(shape_of(both[0]).format, shape_of(both[1]).format).contains("BY_BITS"))
        return work(both[0], both[1]);
    const auto in_own_format = [&](const Output& moved) { work(source.picture(), moved.picture()); };
    copy(device, deferred(device, resized(source.shape(), target.shape().extent), in_own_format), target);
}

PixelKernel sampling_kernel(const Device& device, std::string_view file, const WarpOptions& options,
                            Footprint footprint, bool is_affine = false) {
    if (options.filter != Filter::nearest && options.filter != Filter::linear)
        fail(ErrorKind::argument, "a warp's filter is nearest or linear");
    KernelOptions kernel{.footprint = std::move(footprint),
                         .border = options.border,
                         .defines = {{"LINEAR", options.filter == Filter::linear ? "1" : "0"}}};
    if (is_affine && !device.is_host()) kernel.defines["IS_AFFINE"] = "1";
    return PixelKernel::built_in(device, file, kernel).read_across_rows();
}

/// As floats, and scaled so that the source's centre has a positive divisor, which is 1 if the map is affine.
std::array<float, 9> inverse_of(const WarpMatrix& m, const Extent& source) {
    const auto cofactor = [&](std::size_t row, std::size_t column) {
        const auto at = [&](std::size_t down, std::size_t across) {
            return m[(row + down) % 3 * 3 + (column + across) % 3];
        };
        return at(1, 1) * at(2, 2) - at(1, 2) * at(2, 1);
    };
    const double determinant = m[0] * cofactor(0, 0) + m[1] * cofactor(0, 1) + m[2] * cofactor(0, 2);
    const double at_centre =
        m[6] * static_cast<double>(source.width) / 2 + m[7] * static_cast<double>(source.height) / 2 + m[8];
    std::array<float, 9> inverse{};
    for (std::size_t index = 0; index < inverse.size(); ++index) {
        const double entry = cofactor(index % 3, index / 3) / determinant * (at_centre == 0 ? 1 : at_centre);
        if (!(std::abs(entry) < 1e30)) fail(ErrorKind::argument, "the warp's matrix has no inverse, or is not finite");
        inverse.at(index) = static_cast<float>(entry);
    }
    return inverse;
}

/// A rectangle in front of the horizon goes to a quadrilateral, so its corners tell.
Region warped_region(const std::array<float, 9>& inverse, const Region& piece, const Extent& source) {
    constexpr double rounding = 1e-6;
    const auto farthest_x = static_cast<double>(piece.x.end), farthest_y = static_cast<double>(piece.y.end);
    const auto error_of = [&](std::size_t row) {
        return rounding * (std::abs(inverse.at(3 * row)) * farthest_x + std::abs(inverse.at(3 * row + 1)) * farthest_y +
                           std::abs(inverse.at(3 * row + 2)));
    };
    Bounds bounds;
    int behind = 0, in_front = 0;
    for (int corner = 0; corner < 4; ++corner) {
        const auto x = static_cast<double>(corner % 2 == 0 ? piece.x.begin : piece.x.end - 1);
        const auto y = static_cast<double>(corner < 2 ? piece.y.begin : piece.y.end - 1);
        const auto row_times = [&](std::size_t row) {
            return inverse.at(3 * row) * x + inverse.at(3 * row + 1) * y + inverse.at(3 * row + 2);
        };
        const double divisor = row_times(2);
        behind += divisor < -error_of(2) ? 1 : 0;
        if (divisor <= 2 * error_of(2)) continue;
        ++in_front;
        for (int axis = 0; axis < 2; ++axis) {
            const double place = row_times(axis) / divisor;
            const double error = 2 * (error_of(axis) + std::abs(place) * error_of(2)) / divisor;
            bounds.add(axis, place - error, place + error);
        }
    }
    if (in_front == 4 || behind == 4) return bounds.region(piece);
    return {Region::of(source).x, Region::of(source).y, piece.z};
}

/// What the squares of a map read. They are measured when a piece first asks.
class MapBounds {
public:
    MapBounds(Device device, Input map) : device_(std::move(device)), map_(std::move(map)) {}

    Region region_for(const Region& piece) {
        std::call_once(measured_, [this] { measure(); });
        const HostView squares = squares_.value().view();
        Bounds bounds;
        for (std::int64_t z = piece.z.begin; z < piece.z.end; ++z) {
            for (std::int64_t y = piece.y.begin / side; y * side < piece.y.end; ++y) {
                const auto* row = reinterpret_cast<const float*>(squares.row(y, 0, z));
                for (std::int64_t x = piece.x.begin / side; x * side < piece.x.end; ++x) {
                    for (int axis = 0; axis < 2; ++axis) bounds.add(axis, row[4 * x + axis], row[4 * x + 2 + axis]);
                }
            }
        }
        return bounds.region(piece);
    }

private:
    static constexpr std::int64_t side = 16;

    void measure() {
        const Extent size = map_.shape().extent;
        const HostImage& squares = squares_.emplace(
            Shape{{divide_up<std::size_t>(size.width, side), divide_up<std::size_t>(size.height, side), size.depth},
                  rgba32f});
        const auto footprint = [](const Region& own, std::size_t) {
            return Region{{side * own.x.begin, side * own.x.end}, {side * own.y.begin, side * own.y.end}, own.z};
        };
        PixelKernel::built_in(device_, "ops/map_bounds.cl").run({map_, squares.view(), side}, footprint);
    }

    Device device_;
    Input map_;
    std::once_flag measured_;
    std::optional<HostImage> squares_;
};

Image evaluated_like(const Image& model, const Expression& result) {
    return result.evaluate(model.view().grid->options);
}

}  // namespace

WarpMatrix rotation(double degrees, double centre_x, double centre_y, double scale) {
    const double angle = degrees * std::numbers::pi / 180, cosine = scale * std::cos(angle),
                 sine = scale * std::sin(angle);
    return {cosine, sine,   (1 - cosine) * centre_x - sine * centre_y,
            -sine,  cosine, sine * centre_x + (1 - cosine) * centre_y,
            0,      0,      1};
}

void warp(const Device& device, const Input& source, const Output& target, const WarpMatrix& matrix,
          const WarpOptions& options) {
    const Extent size = source.shape().extent;
    const std::array<float, 9> inverse = inverse_of(matrix, size);
    const auto footprint = [inverse, size](const Region& piece, std::size_t) {
        return warped_region(inverse, piece, size);
    };
    const std::span rows(inverse);
    move_samples(device, source, target, options.filter == Filter::nearest,
                 [&](const Picture& from, const Picture& to) {
                     sampling_kernel(device, "ops/warp.cl", options, footprint, inverse[6] == 0 && inverse[7] == 0)
                         .run({from, to, rows.first(3), rows.subspan(3, 3), rows.last(3)});
                 });
}

Expression warp(const Expression& source, const WarpMatrix& matrix, Extent size, const WarpOptions& options) {
    size.depth = source.shape().extent.depth;
    return deferred(source.device(), resized(source.shape(), size),
                    [&](const Output& target) { warp(source.device(), source, target, matrix, options); });
}

Image warp(const Image& source, const WarpMatrix& matrix, Extent size, const WarpOptions& options) {
    return evaluated_like(source, warp(lazy(source), matrix, size, options));
}

void remap(const Device& device, const Input& source, const Input& map, const Output& target,
           const WarpOptions& options) {
    if (map.shape().components() != 2 || map.shape().extent != target.shape().extent) {
        fail(ErrorKind::argument, "a map has two components and the target's size, but it is {} and the target {}",
             to_string(map.shape()), to_string(target.shape()));
    }
    const auto* image = std::get_if<Image>(&source.picture());
    const auto bounds =
        image != nullptr && image->tiles().size() == 1 ? nullptr : std::make_shared<MapBounds>(device, map);
    const auto footprint = [bounds, whole = Region::of(source.shape().extent)](const Region& piece, std::size_t input) {
        return input == 1 ? piece : bounds ? bounds->region_for(piece) : whole;
    };
    move_samples(device, source, target, options.filter == Filter::nearest,
                 [&](const Picture& from, const Picture& to) {
                     sampling_kernel(device, "ops/remap.cl", options, footprint).run({from, map, to});
                 });
}

Expression remap(const Expression& source, const Input& map, const WarpOptions& options) {
    return deferred(source.device(), resized(source.shape(), map.shape().extent),
                    [&](const Output& target) { remap(source.device(), source, map, target, options); });
}

Image remap(const Image& source, const Input& map, const WarpOptions& options) {
    Image target = image_like(source, resized(source.shape(), map.shape().extent));
    remap(source.device(), source, map, target, options);
    return target;
}

Shape turned_shape(const Shape& source, Turn turn) {
    if (turn < Turn::none || turn > Turn::anticlockwise)
        fail(ErrorKind::argument, "a turn is an orientation from 1 to 8, not {}", static_cast<int>(turn));
    const Extent& size = source.extent;
    return turn < Turn::transpose ? source : resized(source, {size.height, size.width, size.depth});
}

void turn(const Device& device, const Input& source, const Output& target, Turn turn) {
    using enum Turn;
    if (turned_shape(source.shape(), turn).extent != target.shape().extent)
        fail(ErrorKind::argument, "{} does not turn into {}", to_string(source.shape()), to_string(target.shape()));
    const bool swaps = turn >= transpose;
    const std::array flips{turn == flip_across || turn == half || turn >= transverse,
                           turn == half || turn == flip_down || turn == clockwise || turn == transverse};
    const auto footprint = [=, whole = Region::of(source.shape().extent)](Region piece, std::size_t) {
        if (swaps) std::swap(piece.x, piece.y);
        for (int axis = 0; axis < 2; ++axis) {
            if (flips.at(axis)) piece[axis] = {whole[axis].end - piece[axis].end, whole[axis].end - piece[axis].begin};
        }
        return piece;
    };
    PixelKernel kernel = PixelKernel::built_in(device, "ops/turn.cl", {.footprint = footprint});
    if (swaps) kernel.read_across_rows();
    move_samples(device, source, target, true, [&](const Picture& from, const Picture& to) {
        kernel.run({from, to, swaps, flips[0], flips[1]});
    });
}

Expression turn(const Expression& source, Turn turn) {
    return deferred(source.device(), turned_shape(source.shape(), turn),
                    [&](const Output& target) { pelwave::turn(source.device(), source, target, turn); });
}

Image turn(const Image& source, Turn turn) {
    return evaluated_like(source, pelwave::turn(lazy(source), turn));
}

}  // namespace pelwave
