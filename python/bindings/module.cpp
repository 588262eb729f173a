#include "bindings.hpp"

namespace pelwave::python {

namespace {

nb::object error_class(const char* name) {
    return nb::module_::import_("pelwave.errors").attr(name);
}

void raise_as(const char* class_name, const std::exception& error) {
    PyErr_SetObject(error_class(class_name).ptr(), text(error.what()).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error& error) {
        raise_as(name_of(error.kind()), error);
    } catch (const ForkError& error) {
        raise_as("ForkError", error);
    }
}

}  // namespace

nb::object exception_of(const Error& error) {
    return error_class(name_of(error.kind()))(text(error.what()));
}

}  // namespace pelwave::python

NB_MODULE(_core, module) {
    using namespace pelwave::python;
    // The default device and its coders last as long as the process.
    nb::set_leak_warnings(false);
    nb::register_exception_translator(translate);
    module.attr("version") = PELWAVE_VERSION;
    module.def("is_viewable", Loans::is_viewable);
    bind_device(module);
    bind_image(module);
    bind_encoder(module);
    bind_decoder(module);
    bind_reader(module);
    bind_files(module);
    bind_file_runs(module);
    bind_operations(module);
    bind_kernel(module);
}
