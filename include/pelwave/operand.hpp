#pragma once

#include <functional>
#include <variant>

#include <pelwave/export.hpp>
#include <pelwave/expression.hpp>
#include <pelwave/image.hpp>

// Work takes its pictures from anywhere. Those on the host are streamed through the device, piece by piece and within
// its memory budget, with the transfers overlapped; such work returns when it is done. Work on images alone is queued.
// An output may overlap an input: the input is then set aside first, where that is needed.
namespace pelwave {

/// A picture that is made on demand, on the calling thread. It fills packed views, and may be asked for a part more
/// than once.
struct Producer {
    Shape shape;
    std::function<void(const Box& box, const WritableView& pixels)> produce;
};

/// Takes a picture piece by piece, on the calling thread: every pixel once. Pieces are strips from the top down,
/// unless an image's tiles or a tight budget cut the rows. The pixels are packed, and last until the call returns.
struct Consumer {
    Shape shape;
    std::function<void(const Box& box, const HostView& pixels)> consume;
};

namespace detail {
using Picture = std::variant<Image, HostView, WritableView, Producer, Consumer, Expression>;

inline Shape shape_of(const Picture& picture) {
    return std::visit(
        [](const auto& held) -> Shape {
            if constexpr (requires { held.shape(); }) {
                return held.shape();
            } else {
                return held.shape;
            }
        },
        picture);
}
}  // namespace detail

class Input {
public:
    // Implicit, so that a call names its pictures plainly.
    Input(Image image) : picture_(std::move(image)) {}
    Input(const HostView& view) : picture_(view) {}
    Input(Producer producer) : picture_(std::move(producer)) {}
    Input(Expression expression) : picture_(std::move(expression)) {}

    [[nodiscard]] Shape shape() const { return detail::shape_of(picture_); }
    [[nodiscard]] const detail::Picture& picture() const { return picture_; }

private:
    detail::Picture picture_;
};

class Output {
public:
    Output(Image image) : picture_(std::move(image)) {}
    Output(const WritableView& view) : picture_(view) {}
    Output(Consumer consumer) : picture_(std::move(consumer)) {}
    /// The work then only becomes a step of the expression, which must still be waiting for one.
    explicit Output(Expression result) : picture_(std::move(result)) {}

    [[nodiscard]] Shape shape() const { return detail::shape_of(picture_); }
    [[nodiscard]] const detail::Picture& picture() const { return picture_; }

private:
    detail::Picture picture_;
};

/// What lies beyond a picture's edges, shown for the row `a b c`.
enum class Border : std::uint8_t {
    clamp,    ///< a a | a b c | c c
    zero,     ///< 0 0 | a b c | 0 0
    mirror,   ///< b a | a b c | c b
    wrap,     ///< b c | a b c | a b
    reflect,  ///< c b | a b c | b a, the whole-sample symmetry that lifting needs
};

/// Converts by the rules of `upload`.
PELWAVE_API void copy(const Device& device, const Input& source, const Output& target);
PELWAVE_API Expression convert(const Expression& source, const Format& format);

}  // namespace pelwave
