#include "bindings.hpp"

namespace pelwave::python {

namespace {

nb::object lazy_file(const Held<Device>& device, const Reader& reader, const nb::dict& given, nb::handle warn) {
    DecodeOptions options = decode_options(given);
    options.on_warning = [warn](const std::string& warning) {
        const WithGil acquire;
        call_python(warn, nb::make_tuple(text(warning)));
    };
    return held(on_device([&] { return lazy(*device, reader, options); }));
}

}  // namespace

void bind_expression(nb::module_& module) {
    using Self = const Held<Expression>&;
    // Its attribute `sources` keeps the arrays and the functions that it reads.
    nb::class_<Held<Expression>>(module, "Expression", nb::dynamic_attr())
        .def("layout", [](Self self) { return describe(self->shape()); })
        .def("crop", [](Self self, nb::handle flat, nb::handle z,
                        nb::handle depth) { return held(self->crop(box_of(flat, z, depth))); })
        .def("evaluate",
             [](Self self, nb::handle target) {
                 Loans loans;
                 on_device([&self, output = loans.output(target)] { self->evaluate(output); });
             })
        .def("explain", [](Self self) { return on_device([&] { return self->explain(); }); });
    module.def("new_expression", [](const Held<Device>& device, nb::handle layout) {
        return held(Expression(*device, shape_of_layout(layout)));
    });
    module.def("lazy", [](const Held<Device>& device, nb::handle picture) {
        return held(lazy(*device, Loans().input(picture)));
    });
    module.def("lazy_file", lazy_file);
}

}  // namespace pelwave::python
