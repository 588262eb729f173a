#pragma once

#include "loans.hpp"

namespace pelwave::python {

void bind_device(nb::module_& module);
void bind_auto_device(nb::module_& module);
void bind_image(nb::module_& module);
void bind_encoder(nb::module_& module);
void bind_decoder(nb::module_& module);
void bind_reader(nb::module_& module);
void bind_transcoder(nb::module_& module);
void bind_metadata(nb::module_& module);
void bind_files(nb::module_& module);
void bind_file_runs(nb::module_& module);
void bind_operations(nb::module_& module);
void bind_kernel(nb::module_& module);
void bind_expression(nb::module_& module);
void bind_fields(nb::module_& module);
void bind_picture_files(nb::module_& module);
void bind_tensor(nb::module_& module);
void bind_series(nb::module_& module);
void bind_track(nb::module_& module);

EncodeOptions encode_options(const nb::dict& given);
DecodeOptions decode_options(const nb::dict& given);
TensorOptions tensor_options(const nb::dict& given);

/// Of a `_core.Decoder`.
Decoder& decoder_of(nb::handle decoder);

/// The tensor or None, and the index, warnings and error of each picture that has any.
nb::tuple describe_tensor_result(TensorResult& result);

/// Into a `Selection`, or the same fields of `DecodeOptions`.
template <typename Fields>
Keywords take_selection(const nb::dict& given, Fields& fields) {
    Keywords keywords(given);
    keywords.take("reduce", fields.reduce)
        .take("region", fields.region)
        .take("layers", fields.layers)
        .take("colours", fields.colours)
        .take("components", fields.components)
        .take("planar", fields.planar)
        .take("output_colour", fields.output_colour)
        .take("output_bits", fields.output_bits)
        .take("output_ycbcr", fields.output_ycbcr);
    return keywords;
}

/// The fields of a `pelwave.Info`.
nb::dict describe_file(const FileInfo& file);
void add_profile(nb::dict& fields, const ProfileCheck& check);

Metadata metadata_from(const nb::dict& given);
nb::dict describe_metadata(const Metadata& metadata);

/// An instance of the error's class in `pelwave.errors`.
nb::object exception_of(const Error& error);

/// None after a success. What a file object raised is passed on as it is.
nb::object exception_in(const RequestResult& result);

/// For the calls that raise: a list of what `take` makes of each result, the warnings, and None. If any failed, the
/// third is the first such index with its exception.
template <typename Result, typename Take>
nb::tuple describe_results(std::vector<Result>& results, Take take) {
    nb::list warnings;
    for (std::size_t index = 0; index < results.size(); ++index) {
        if (results[index].thrown)
            return nb::make_tuple(nb::list(), nb::list(), nb::make_tuple(index, exception_in(results[index])));
        for (const std::string& warning : results[index].warnings) warnings.append(text(warning));
    }
    return nb::make_tuple(list_of(results, take), warnings, nb::none());
}

/// Makes an `Error` from `work` the result's own.
template <typename Work>
void keep_error(RequestResult& result, Work work) {
    try {
        work();
    } catch (const Error& error) {
        result.error = error;
        result.thrown = std::current_exception();
    }
}

/// An estimate of the work.
double samples_in(const Reader& reader, const Selection& selection = {});

template <typename Value>
nb::object held(Value value) {
    return nb::cast(Held(std::move(value)));
}

/// Gives a class of pinned memory the buffer protocol.
template <typename Memory, bool is_read_only>
nb::type_slots lending_bytes() {
    const getbufferproc lend = [](PyObject* self, Py_buffer* view, int flags) {
        if (!nb::inst_ready(self) || nb::inst_ptr<Held<Memory>>(self)->is_lost()) {
            view->obj = nullptr;
            PyErr_SetString(PyExc_BufferError, "pinned memory does not survive a fork; start workers with spawn");
            return -1;
        }
        const Memory& memory = **nb::inst_ptr<Held<Memory>>(self);
        return PyBuffer_FillInfo(view, self, memory.data(), static_cast<Py_ssize_t>(memory.size()), is_read_only,
                                 flags);
    };
    static const PyType_Slot slots[] = {{Py_bf_getbuffer, reinterpret_cast<void*>(lend)}, {0, nullptr}};
    return {slots};
}

}  // namespace pelwave::python
