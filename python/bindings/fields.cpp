#include "bindings.hpp"

namespace pelwave::python {

namespace {

nb::tuple describe_finding(const FieldFinding& finding) {
    return nb::make_tuple(text(to_string(finding.verdict)), finding.confidence);
}

nb::tuple classify_frames(const Held<Device>& device, const nb::iterable& frames) {
    Held<FieldMeter> meter{FieldMeter(*device)};
    std::vector<FieldMeasures> measures;
    for (const nb::handle frame : frames) {
        Loans loans;
        measures.push_back(on_device([&, input = loans.input(frame)] { return meter->measure(input); }));
    }
    const FieldReport report = classify_fields(measures);
    const auto describe_range = [](const FieldRange& range) {
        return nb::make_tuple(range.first, range.last, describe_finding(range.finding));
    };
    return nb::make_tuple(describe_finding(report.clip), list_of(report.ranges, describe_range),
                          list_of(report.frames, describe_finding));
}

}  // namespace

void bind_fields(nb::module_& module) {
    module.def("classify_fields", classify_frames);
    module.def("field_layouts", [](nb::handle frames, nb::handle block) {
        const Shape shape = Loans().input(frames).shape();
        return nb::make_tuple(describe(field_difference_shape(shape)),
                              describe(field_block_sums_shape(shape, value_of<Extent>("block", block))));
    });
    module.def("field_totals", [](const Held<Device>& device, nb::handle frames) {
        Loans loans;
        return list_of(on_device([&, input = loans.input(frames)] { return field_totals(*device, input); }));
    });
}

}  // namespace pelwave::python
