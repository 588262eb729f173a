#include <variant>

#include "bindings.hpp"

namespace pelwave::python {

namespace {

/// The function must outlive the result.
Footprint footprint_of(nb::handle function) {
    if (function.is_none()) return {};
    return [function](const Region& outputs, std::size_t input) {
        const WithGil acquire;
        const auto pair = [](const Interval& interval) { return nb::make_tuple(interval.begin, interval.end); };
        const nb::object answer =
            call_python(function, nb::make_tuple(pair(outputs.x), pair(outputs.y), pair(outputs.z), input));
        const nb::list axes = Given{"a footprint", answer}.items("three pairs, for x, y and z", 3);
        Region region;
        for (int axis = 0; axis < 3; ++axis) {
            const nb::list ends = Given{"a footprint's axis", axes[axis]}.items("(begin, end)", 2);
            region[axis] = {value_of<std::int64_t>("begin", ends[0]), value_of<std::int64_t>("end", ends[1])};
        }
        return region;
    };
}

/// A call's arguments. Each comes as a pair of its kind and its value.
class Call {
public:
    explicit Call(const nb::list& given) {
        for (const nb::handle pair : given) arguments_.push_back(argument(nb::cast<std::string>(pair[0]), pair[1]));
    }

    [[nodiscard]] const std::vector<Argument>& arguments() const { return arguments_; }

    /// The values of each reduction, in their order.
    [[nodiscard]] nb::list results() const {
        return list_of(reductions_, [](const Reduction& result) {
            if (const auto* sums = std::get_if<Sums>(&result)) return list_of(sums->values);
            if (const auto* counts = std::get_if<Counts>(&result)) return list_of(counts->values);
            return list_of(std::get<Ranges>(result).values,
                           [](const ValueRange& range) { return nb::make_tuple(range.least, range.greatest); });
        });
    }

private:
    using Reduction = std::variant<Sums, Ranges, Counts>;

    template <typename Result>
    Argument keep(Result result) {
        return std::get<Result>(reductions_.emplace_back(std::move(result)));
    }

    Argument argument(const std::string& kind, nb::handle value) {
        if (kind == "picture") return loans_.argument(value);
        if (kind == "integers") return value_of<std::vector<std::int64_t>>("an argument", value);
        if (kind == "floats") return value_of<std::vector<double>>("an argument", value);
        if (kind == "Sums") return keep(Sums());
        if (kind == "Ranges") return keep(Ranges());
        return keep(Counts{std::vector<std::uint64_t>(value_of<std::uint32_t>("bins", value))});
    }

    Loans loans_;
    std::deque<Reduction> reductions_;
    std::vector<Argument> arguments_;
};

nb::object new_kernel(const Held<Device>& device, const std::string& source, const nb::dict& defines,
                      const nb::dict& given) {
    KernelOptions options;
    int channels = 1;
    Keywords(given)
        .take("halo", options.halo)
        .take("border", options.border)
        .take("pixels_per_call", options.pixels_per_call)
        .take("name", options.name)
        .take("check_reads", options.check_reads)
        .take("channels", channels);
    if (const nb::object format = given["format"]; !format.is_none()) {
        options.format = SampleFormat::from(format).with_channels(channels);
    }
    for (const auto [name, value] : defines) options.defines[nb::str(name).c_str()] = nb::str(value).c_str();
    return held(Kernel(*device, source, options));
}

}  // namespace

void bind_kernel(nb::module_& module) {
    nb::class_<Held<Kernel>>(module, "Kernel")
        .def(
            "run",
            [](const Held<Kernel>& self, const nb::list& given, nb::handle footprint) {
                const Call call(given);
                on_device([&] { self->run(call.arguments(), footprint_of(footprint)); });
                return call.results();
            },
            nb::arg(), nb::arg().none())
        .def("run_into_new_image", [](const Held<Kernel>& self, const nb::list& given) {
            const Call call(given);
            const nb::object image = held(on_device([&] { return self->run_into_new_image(call.arguments()); }));
            return nb::make_tuple(image, call.results());
        });
    module.def("new_kernel", new_kernel);
}

}  // namespace pelwave::python
