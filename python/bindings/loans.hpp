#pragma once

#include <deque>

#include "axes.hpp"

namespace pelwave::python {

/// Borrows the memory of Python objects for one call, so that no other thread frees or resizes it meanwhile.
///
/// A picture is an Image, an Expression, a Producer, a Consumer, an array that `is_viewable`, or a tuple of such an
/// array, its format and whether it is layered.
class Loans {
public:
    Loans() = default;
    Loans(const Loans&) = delete;
    Loans& operator=(const Loans&) = delete;
    ~Loans();

    ByteSpan bytes(nb::handle object);
    /// Of a path or of bytes.
    std::unique_ptr<Source> source(nb::handle file);

    /// `bits` is for an array that comes without a format. One that is not viewable gives a BufferError.
    HostView view(nb::handle picture, int bits = 0);
    WritableView writable_view(nb::handle picture);

    Input input(nb::handle picture);
    Output output(nb::handle picture);
    /// For either of those.
    Argument argument(nb::handle picture);

    /// Whether the library can work on the array where it lies.
    static bool is_viewable(nb::handle array, bool is_blue_first);

private:
    /// Null, with Python's error set, if the object refuses.
    const Py_buffer* borrow(nb::handle object, int flags);

    std::deque<Py_buffer> buffers_;
    std::vector<nb::object> objects_;
};

inline bool is_image(nb::handle picture) {
    return nb::isinstance<Held<Image>>(picture);
}

inline bool is_expression(nb::handle picture) {
    return nb::isinstance<Held<Expression>>(picture);
}

inline bool is_callback(nb::handle picture) {
    return PyObject_CheckBuffer(picture.ptr()) == 0 && !nb::isinstance<nb::tuple>(picture) &&
           nb::hasattr(picture, "_move");
}

inline bool is_array(nb::handle picture) {
    return !is_image(picture) && !is_expression(picture) && !is_callback(picture);
}

inline const Expression& expression_of(nb::handle picture) {
    return *nb::cast<const Held<Expression>&>(picture);
}

inline const Image& image_of(nb::handle picture) {
    return *nb::cast<const Held<Image>&>(picture);
}

}  // namespace pelwave::python
