#include <pelwave/dicom.hpp>

#include "bindings.hpp"
#include "listening.hpp"

namespace pelwave::python {

namespace {

template <std::size_t Count>
nb::object numbers_or_none(const std::optional<std::array<double, Count>>& numbers) {
    return numbers ? nb::object(nb::tuple(list_of(*numbers, [](double number) { return number; }))) : nb::none();
}

nb::dict describe_series(const DicomSeries& series) {
    const DicomSlice& first = series.slices[0];
    const auto for_each_slice = [&](auto field) { return list_of(series.slices, field); };
    nb::dict fields;
    fields["uid"] = text(series.uid);
    fields["modality"] = text(first.file.header().modality);
    fields["photometric"] = text(first.file.header().photometric);
    fields["orientation"] = numbers_or_none(first.placement.orientation);
    fields["pixel_spacing"] = numbers_or_none(first.placement.pixel_spacing);
    fields["slice_spacing"] = series.slice_spacing ? nb::cast(*series.slice_spacing) : nb::none();
    fields["files"] = for_each_slice([](const DicomSlice& slice) { return file_name(slice.path); });
    fields["frames"] = for_each_slice([](const DicomSlice& slice) { return slice.frame; });
    fields["positions"] =
        for_each_slice([](const DicomSlice& slice) { return numbers_or_none(slice.placement.position); });
    fields["slopes"] = for_each_slice([](const DicomSlice& slice) { return slice.placement.slope; });
    fields["intercepts"] = for_each_slice([](const DicomSlice& slice) { return slice.placement.intercept; });
    fields["warnings"] = texts(series.warnings);
    return fields;
}

/// All that the call's work uses.
struct SeriesCall {
    nb::object kept;
    std::vector<std::filesystem::path> paths;
    SeriesOptions options{};
    TensorOptions conversion{};
    DicomSeries series{};
    TensorResult result{};
};

nb::tuple read_series(nb::handle decoder, nb::handle paths, const nb::dict& given, const nb::dict& conversion) {
    const auto call = std::make_shared<SeriesCall>(
        SeriesCall{nb::borrow(decoder), value_of<std::vector<std::filesystem::path>>("a file", paths)});
    bool rescale = true;
    Keywords(given)
        .take("uid", call->options.uid)
        .take("partial", call->options.reading.partial)
        .take("rescale", rescale);
    call->conversion = tensor_options(conversion);
    run_while_listening({[call, rescale, &own = decoder_of(decoder)](const std::stop_token& stop) {
        call->series = open_series(call->paths, call->options);
        call->result = decode_series(own, call->series, rescale, call->conversion, {stop});
    }});
    const nb::dict fields = describe_series(call->series);
    {
        // Freeing a thousand datasets takes one thread as long as decoding them.
        const WithoutGil release;
        std::vector<DicomSlice>& slices = call->series.slices;
        parallel_for(slices.size(), [&](std::size_t index) { const DicomSlice closed = std::move(slices[index]); });
    }
    return nb::make_tuple(fields, describe_tensor_result(call->result));
}

}  // namespace

void bind_series(nb::module_& module) {
    module.def("read_series", read_series);
}

}  // namespace pelwave::python
