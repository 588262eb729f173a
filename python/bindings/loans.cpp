#include "loans.hpp"

namespace pelwave::python {

namespace {

/// The codes are those of the struct module. One with a prefix is swapped or unaligned.
std::optional<SampleType> sample_type_in(const Py_buffer& buffer) {
    const std::string_view code = buffer.format;
    if (code == "l" || code == "q") return buffer.itemsize == 8 ? SampleType::i64 : SampleType::i32;
    constexpr std::string_view by_type = "BbHhIiqef";
    const std::size_t index = code.size() == 1 ? by_type.find(code) : std::string_view::npos;
    if (index == std::string_view::npos) return std::nullopt;
    return static_cast<SampleType>(index);
}

std::optional<Placement> placement_in(const Py_buffer* buffer, SampleFormat format, bool layered) {
    // NumPy lends no dates and the like.
    if (buffer == nullptr) {
        PyErr_Clear();
        return std::nullopt;
    }
    const std::optional<SampleType> type = sample_type_in(*buffer);
    if (!type) return std::nullopt;
    format.type = *type;
    const auto axes = static_cast<std::size_t>(buffer->ndim);
    return placement_for({buffer->shape, axes}, {buffer->strides, axes}, format, layered);
}

/// Lends a piece's memory to a Producer or a Consumer, which must outlive the result.
auto mover_of(nb::handle callback, int access) {
    return [callback, access](const Box& box, const HostView& pixels) {
        const WithGil acquire;
        auto* const first = reinterpret_cast<char*>(const_cast<std::byte*>(pixels.row(0)));
        const nb::object memory =
            nb::steal(PyMemoryView_FromMemory(first, static_cast<Py_ssize_t>(pixels.shape().packed_bytes()), access));
        call_python(callback.attr("_move"),
                    nb::make_tuple(memory, nb::make_tuple(box.x, box.y, box.width, box.height, box.z, box.depth)));
    };
}

}  // namespace

Loans::~Loans() {
    for (Py_buffer& buffer : buffers_) PyBuffer_Release(&buffer);
}

const Py_buffer* Loans::borrow(nb::handle object, int flags) {
    if (PyObject_GetBuffer(object.ptr(), &buffers_.emplace_back(), flags) == 0) return &buffers_.back();
    buffers_.pop_back();
    return nullptr;
}

ByteSpan Loans::bytes(nb::handle object) {
    if (PyObject_CheckBuffer(object.ptr()) == 0) Given{"a file", object.type()}.refuse("a path or bytes");
    const Py_buffer* buffer = borrow(object, PyBUF_STRIDES);
    if (buffer == nullptr) throw nb::python_error();
    if (PyBuffer_IsContiguous(buffer, 'C') == 0) {
        throw Error(ErrorKind::argument, "a file's bytes must be contiguous; copy them with bytes()");
    }
    return {static_cast<const std::uint8_t*>(buffer->buf), static_cast<std::size_t>(buffer->len)};
}

std::unique_ptr<Source> Loans::source(nb::handle file) {
    if (nb::isinstance<nb::str>(file) || nb::hasattr(file, "__fspath__")) {
        return std::make_unique<FileSource>(value_of<std::filesystem::path>("a file", file));
    }
    return std::make_unique<MemorySource>(bytes(file));
}

HostView Loans::view(nb::handle picture, int bits) {
    const bool is_described = nb::isinstance<nb::tuple>(picture);
    SampleFormat format = is_described ? SampleFormat::from(picture[1]) : SampleFormat{.bits = bits};
    const bool is_layered = is_described && value_of<bool>("layered", picture[2]);
    const Py_buffer* buffer = borrow(is_described ? nb::object(picture[0]) : nb::borrow(picture), PyBUF_RECORDS_RO);
    const std::optional<Placement> place = placement_in(buffer, std::move(format), is_layered);
    if (!place) throw nb::buffer_error("the array's type or strides are not those of a picture");
    return {{static_cast<const std::byte*>(buffer->buf) + place->lowest, place->bytes}, place->shape, place->pitches};
}

WritableView Loans::writable_view(nb::handle picture) {
    const HostView readable = view(picture);
    if (buffers_.back().readonly != 0) throw Error(ErrorKind::argument, "the output array is read-only");
    const Shape& shape = readable.shape();
    if (shape.extent.pixels() == 0) return {{}, shape};
    // Rows may run either way.
    const std::size_t last_row = shape.extent.height - 1;
    const bool is_bottom_up = readable.pitches().row.count() < 0;
    const std::byte* begin = readable.row(is_bottom_up ? last_row : 0);
    const std::byte* last = readable.row(is_bottom_up ? 0 : last_row, shape.planes - 1, shape.extent.depth - 1);
    return {{const_cast<std::byte*>(begin), last - begin + shape.row_bytes()}, shape, readable.pitches()};
}

Input Loans::input(nb::handle picture) {
    if (is_image(picture)) return image_of(picture);
    if (is_array(picture)) return view(picture);
    objects_.push_back(nb::borrow(picture));
    if (is_expression(picture)) return expression_of(picture);
    if (nb::cast<bool>(picture.attr("_is_output"))) throw Error(ErrorKind::argument, "a Consumer cannot be read");
    return Producer{shape_of_layout(picture.attr("layout")), mover_of(picture, PyBUF_WRITE)};
}

Output Loans::output(nb::handle picture) {
    if (is_image(picture)) return image_of(picture);
    if (is_array(picture)) return writable_view(picture);
    if (is_expression(picture)) return Output(expression_of(picture));
    if (!nb::cast<bool>(picture.attr("_is_output")))
        throw Error(ErrorKind::argument, "a Producer cannot be written to");
    return Consumer{shape_of_layout(picture.attr("layout")), mover_of(picture, PyBUF_READ)};
}

Argument Loans::argument(nb::handle picture) {
    if (is_callback(picture) && nb::cast<bool>(picture.attr("_is_output"))) return output(picture);
    const Input readable = input(picture);
    return !is_array(picture) || buffers_.back().readonly != 0 ? Argument(readable) : Argument(output(picture));
}

bool Loans::is_viewable(nb::handle array, bool is_blue_first) {
    return placement_in(Loans().borrow(array, PyBUF_RECORDS_RO), {.blue_first = is_blue_first}, false).has_value();
}

}  // namespace pelwave::python
