#include "bindings.hpp"

namespace pelwave::python {

namespace {

/// A file that cannot be opened costs nothing: the call itself reports it.
double cost_of_file(nb::handle file, const nb::dict& given) {
    const DecodeOptions options = decode_options(given);
    if (nb::isinstance<Reader>(file)) return decoding_cost(nb::cast<const Reader&>(file), selection_of(options));
    Loans loans;
    try {
        return decoding_cost(Reader(loans.bytes(file), {options.partial, options.limits}), selection_of(options));
    } catch (const Error&) {
        return 0;
    }
}

}  // namespace

void bind_auto_device(nb::module_& module) {
    using Self = const Held<std::unique_ptr<AutoDevice>>&;
    nb::class_<Held<std::unique_ptr<AutoDevice>>>(module, "AutoDevice")
        .def("best", [](Self self) { return held(on_device([&] { return (*self)->best(); })); })
        .def("prefers_host",
             [](Self self, double cost) { return on_device([&] { return (*self)->choose(cost).is_host(); }); })
        .def("wait", [](Self self) { on_device([&] { (*self)->wait(); }); });
    module.def("new_auto_device",
               [] { return held(std::make_unique<AutoDevice>(DeviceOptions{.on_warning = keep_device_warning})); });
    module.def("has_inherited_driver", opencl::is_inherited);
    module.def("decoding_cost", cost_of_file);
    module.def("transcoding_cost", transcoding_cost);
    module.def("encoding_cost", [](double bytes, bool is_part1) {
        return encoding_cost(bytes, is_part1 ? BlockCoder::mq : BlockCoder::ht);
    });
}

}  // namespace pelwave::python
