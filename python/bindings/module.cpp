#include "bindings.hpp"

namespace pelwave::python {

namespace {

nb::object make_exception(const char* class_name, const std::exception& error, int number) {
    return call_python(nb::module_::import_("pelwave.errors").attr("error_of"),
                       nb::make_tuple(class_name, text(error.what()), number));
}

void set_exception(const nb::object& exception) {
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error& error) {
        set_exception(exception_of(error));
    } catch (const ForkError& error) {
        set_exception(make_exception("ForkError", error, 0));
    }
}

}  // namespace

nb::object exception_of(const Error& error) {
    return make_exception(name_of(error.kind()), error, error.cause().value());
}

nb::object exception_in(const RequestResult& result) {
    try {
        result.throw_if_failed();
        return nb::none();
    } catch (const nb::python_error& raised) {
        return nb::borrow(raised.value());
    } catch (...) {
        return exception_of(result.error.value());
    }
}

}  // namespace pelwave::python

NB_MODULE(_core, module) {
    using namespace pelwave::python;
    // The default device and its coders last as long as the process.
    nb::set_leak_warnings(false);
    nb::register_exception_translator(translate);
    watch_exit();
    module.attr("version") = PELWAVE_VERSION;
    module.def("is_viewable", Loans::is_viewable);
    bind_device(module);
    bind_auto_device(module);
    bind_image(module);
    bind_encoder(module);
    bind_decoder(module);
    bind_reader(module);
    bind_transcoder(module);
    bind_metadata(module);
    bind_files(module);
    bind_file_runs(module);
    bind_operations(module);
    bind_kernel(module);
    bind_expression(module);
    bind_fields(module);
    bind_picture_files(module);
    bind_tensor(module);
    bind_series(module);
    bind_track(module);
}
