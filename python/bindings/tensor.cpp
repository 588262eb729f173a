#include <nanobind/ndarray.h>

#include "bindings.hpp"

namespace pelwave::python {

namespace {

/// Another library's tensor in CUDA memory, for as long as this lasts.
struct ForeignArray {
    nb::ndarray<nb::ro> array;

    [[nodiscard]] nb::tuple fields() const {
        nb::list sizes, strides;
        for (std::size_t axis = 0; axis < array.ndim(); ++axis) {
            sizes.append(array.shape(axis));
            strides.append(array.stride(axis));
        }
        return nb::make_tuple(sizes, strides, array.dtype().code, array.dtype().bits);
    }

    [[nodiscard]] CudaArray in_order(nb::handle axes) const {
        CudaArray ordered{const_cast<void*>(array.data())};
        for (const std::size_t axis : value_of<std::vector<std::size_t>>("an axis", axes)) {
            if (axis >= array.ndim()) Given{"the axes", axes}.refuse("those of the array");
            ordered.axes.push_back({array.shape(axis), Bytes(array.stride(axis) * array.dtype().bits / 8)});
        }
        return ordered;
    }
};

/// The strides count samples.
auto exported(nb::handle self, nb::handle sizes, nb::handle strides) {
    const Tensor& tensor = *nb::cast<const Held<Tensor>&>(self);
    const auto shape = value_of<std::vector<std::size_t>>("a size", sizes);
    const auto steps = value_of<std::vector<std::int64_t>>("a stride", strides);
    const Format& format = tensor.picture_shape().format;
    using Code = nb::dlpack::dtype_code;
    const Code code = format.is_float() ? Code::Float : format.is_signed() ? Code::Int : Code::UInt;
    const nb::dlpack::dtype type{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * size_of(format.type())),
                                 1};
    void* const data = on_device([&] { return tensor.data(); });
    const std::optional<int> cuda = cuda_device_of(tensor.device());
    return nb::ndarray<nb::array_api>(data, shape.size(), shape.data(), self, steps.data(), type,
                                      cuda ? nb::device::cuda::value : nb::device::cpu::value, cuda.value_or(0));
}

nb::object new_tensor(const Held<Device>& device, std::size_t count, nb::handle sizes, nb::handle format, bool planar) {
    const Shape shape =
        shape_for(value_of<std::vector<Py_ssize_t>>("a size", sizes), SampleFormat::from(format), planar, false);
    return held(on_device([&] { return Tensor(*device, count, shape); }));
}

nb::object tensor_of_image(const Held<Image>& image) {
    return held(on_device([&] {
        const Tensor tensor(image->device(), 1, image->shape());
        copy(image->device(), *image, tensor.output(0));
        return tensor;
    }));
}

}  // namespace

TensorOptions tensor_options(const nb::dict& given) {
    TensorOptions options;
    Keywords(given)
        .take("channels_first", options.channels_first)
        .take("dtype", options.type)
        .take("scale", options.scale)
        .take("offset", options.offset)
        .refuse_others();
    return options;
}

nb::tuple describe_tensor_result(TensorResult& result) {
    nb::list notes;
    for (std::size_t index = 0; index < result.results.size(); ++index) {
        const RequestResult& own = result.results[index];
        if (own.thrown || !own.warnings.empty())
            notes.append(nb::make_tuple(index, texts(own.warnings), exception_in(own)));
    }
    return nb::make_tuple(result.tensor ? held(std::move(*result.tensor)) : nb::none(), notes);
}

void bind_tensor(nb::module_& module) {
    using Self = const Held<Tensor>&;
    nb::class_<ForeignArray>(module, "ForeignArray").def("fields", &ForeignArray::fields);
    nb::class_<Held<Tensor>>(module, "Tensor")
        .def("count", [](Self self) { return self->count(); })
        .def("layout", [](Self self) { return describe(self->picture_shape()); })
        .def("export", exported)
        .def("image", [](Self self, std::size_t index) { return held(std::get<Image>(self->output(index).picture())); })
        .def("copy_from",
             [](Self self, const ForeignArray& source, nb::handle axes) {
                 on_device([&self, array = source.in_order(axes)] { self->copy_from(array); });
             })
        .def("copy_to", [](Self self, const ForeignArray& target, nb::handle axes) {
            on_device([&self, array = target.in_order(axes)] { self->copy_to(array); });
        });
    module.def("foreign_array",
               [](nb::handle capsule) { return ForeignArray{nb::cast<nb::ndarray<nb::ro>>(capsule)}; });
    module.def("new_tensor", new_tensor);
    module.def("tensor_of_image", tensor_of_image);
    module.def("cuda_device_of", [](const Held<Device>& device) {
        const std::optional<int> ordinal = on_device([&] { return cuda_device_of(*device); });
        return ordinal ? nb::cast(*ordinal) : nb::none();
    });
}

}  // namespace pelwave::python
