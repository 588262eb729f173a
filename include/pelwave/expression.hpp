#pragma once

#include <functional>
#include <memory>
#include <string>

#include <pelwave/export.hpp>
#include <pelwave/image.hpp>

namespace pelwave {

class Input;
class Output;

namespace detail {
struct ExpressionNode;
}

/// A picture that is not computed until an output asks for it. It is an `Input` of any work, and operations and kernels
/// that are given one return another. The whole chain then runs piece by piece, and pointwise steps share a kernel.
/// The results are those of the same calls on images.
///
/// It never changes, and copies share it. Views and callbacks in it must last, and are read anew at each evaluation.
class PELWAVE_API Expression {
public:
    /// Waits to be the output of one operation or kernel. `deferred` does both.
    Expression(const Device& device, const Shape& shape);

    [[nodiscard]] const Device& device() const;
    [[nodiscard]] const Shape& shape() const { return shape_; }

    /// Only what the box needs is computed.
    [[nodiscard]] Expression crop(const Box& box) const;
    /// The same bits under another format with as many channels of the same size, in the same order.
    [[nodiscard]] Expression as(const Format& format) const;

    [[nodiscard]] Image evaluate(const ImageOptions& options = {}) const;
    /// Converts by the rules of `copy`.
    void evaluate(const Output& target) const;

    /// The kernels and pieces of that evaluation, in a few lines. Without a target, it is one on the host.
    [[nodiscard]] std::string explain() const;
    [[nodiscard]] std::string explain(const Output& target) const;

    [[nodiscard]] detail::ExpressionNode& node() const { return *node_; }
    [[nodiscard]] Point corner() const { return corner_; }

private:
    std::shared_ptr<detail::ExpressionNode> node_;
    Shape shape_;
    Point corner_{};
};

/// Where an expression starts. A picture that is used twice through the same expression is uploaded once.
PELWAVE_API Expression lazy(const Device& device, const Input& picture);
PELWAVE_API Expression lazy(const Image& picture);

/// What `work` would write. It passes the output to one operation or kernel, of which that is the only result.
PELWAVE_API Expression deferred(const Device& device, const Shape& shape,
                                const std::function<void(const Output& result)>& work);

}  // namespace pelwave
