#include <bit>

#include "bindings.hpp"

namespace pelwave::python {

namespace {

nb::object new_image(const Held<Device>& device, nb::handle sizes, nb::handle format, const nb::dict& given) {
    ImageOptions options;
    bool planar = false;
    bool layered = false;
    Keywords(given)
        .take("planar", planar)
        .take("layered", layered)
        .take("storage", options.storage)
        .take("use", options.use)
        .take("true_texels", options.true_texels);
    const Shape shape =
        shape_for(value_of<std::vector<Py_ssize_t>>("a size", sizes), SampleFormat::from(format), planar, layered);
    return held(on_device([&] { return Image(*device, shape, options); }));
}

nb::object wrap_buffer(const Held<Device>& device, std::uintptr_t buffer, std::ptrdiff_t offset, nb::handle sizes,
                       nb::handle strides, nb::handle format) {
    const auto all_sizes = value_of<std::vector<Py_ssize_t>>("a size", sizes);
    const auto all_strides = value_of<std::vector<Py_ssize_t>>("a stride", strides);
    const auto place = placement_for(all_sizes, all_strides, SampleFormat::from(format), false);
    if (!place) Given{"the strides", strides}.refuse("those of whole rows of pixels, or of planes");
    return held(on_device([&] {
        return Image::wrap(*device, std::bit_cast<cl_mem>(buffer), place->shape, place->pitches,
                           Bytes(offset + place->lowest));
    }));
}

nb::tuple memory_of(const Held<Image>& image) {
    const ImageTile tile = image->tile();
    return nb::make_tuple(reinterpret_cast<std::uintptr_t>(tile.memory), tile.offset.count(), tile.pitches.row.count(),
                          tile.pitches.slice.count(), tile.pitches.plane.count());
}

void copy_picture(const Held<Device>& device, nb::handle source, nb::handle target) {
    Loans loans;
    if (is_expression(source) && !is_expression(target)) {
        on_device([&from = expression_of(source), to = loans.output(target)] { from.evaluate(to); });
    } else if (!(is_image(source) ? is_array(target) : is_image(target) && is_array(source))) {
        const Input input = loans.input(source);
        const Output output = loans.output(target);
        on_device([&] { copy(*device, input, output); });
    } else if (is_image(target)) {
        on_device([view = loans.view(source), image = image_of(target)] { upload(view, image); });
    } else {
        on_device([image = image_of(source), view = loans.writable_view(target)] { download(image, view); });
    }
}

}  // namespace

void bind_image(nb::module_& module) {
    using Self = const Held<Image>&;
    nb::class_<Held<Image>>(module, "Image")
        .def("layout", [](Self self) { return describe(self->shape()); })
        .def("storage", [](Self self) { return name_of(self->storage()); })
        .def("explain", [](Self self) { return self->explain(); })
        .def("memory", memory_of)
        .def("plane", [](Self self, int index) { return held(self->plane(index)); })
        .def("upside_down", [](Self self) { return held(self->upside_down()); })
        .def("crop", [](Self self, nb::handle flat, nb::handle z,
                        nb::handle depth) { return held(self->crop(box_of(flat, z, depth))); })
        .def("reinterpret",
             [](Self self, nb::handle format) {
                 return held(self->as(SampleFormat::from(format).with_channels(self->shape().format.channels())));
             })
        .def(
            "as_greys",
            [](Self self, nb::handle format) {
                return held(self->as_greys(
                    format.is_none() ? std::nullopt : std::optional(SampleFormat::from(format).with_channels(1))));
            },
            nb::arg().none())
        .def("fill", [](Self self, nb::handle given) {
            on_device([&self, values = value_of<std::vector<double>>("a value", given)] { fill(*self, values); });
        });

    module.def("new_image", new_image);
    module.def("wrap_buffer", wrap_buffer);
    module.def("wrap_image", [](const Held<Device>& device, std::uintptr_t image) {
        return held(on_device([&] { return Image::wrap(*device, std::bit_cast<cl_mem>(image)); }));
    });
    module.def("copy", copy_picture);
}

}  // namespace pelwave::python
