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

    /// A buffer's array has been found to be writable.
    Argument items(nb::handle array, std::size_t item_bytes, bool is_buffer) {
        const std::span bytes = std::as_bytes(loans_.bytes(array));
        if (is_buffer) return WritableBuffer({const_cast<std::byte*>(bytes.data()), bytes.size()}, item_bytes);
        return Argument::Structs{{bytes.begin(), bytes.end()}, item_bytes};
    }

    Argument argument(const std::string& kind, nb::handle value) {
        if (kind == "picture") return loans_.argument(value);
        if (kind == "integers") return value_of<std::vector<std::int64_t>>("an argument", value);
        if (kind == "floats") return value_of<std::vector<double>>("an argument", value);
        if (kind == "structs" || kind == "buffer")
            return items(value[0], value_of<std::size_t>("a size", value[1]), kind == "buffer");
        if (kind == "local") return LocalMemory{value_of<std::size_t>("bytes", value)};
        if (kind == "sampler")
            return Sampler{value_of<bool>("linear", value[0]), value_of<Border>("border", value[1]),
                           value_of<bool>("normalised_coordinates", value[2])};
        if (kind == "Sums") return keep(Sums());
        if (kind == "Ranges") return keep(Ranges());
        return keep(Counts{std::vector<std::uint64_t>(value_of<std::uint32_t>("bins", value))});
    }

    Loans loans_;
    std::deque<Reduction> reductions_;
    std::vector<Argument> arguments_;
};

std::map<std::string, std::string> defines_in(const nb::dict& given) {
    std::map<std::string, std::string> defines;
    for (const auto [name, value] : given) defines[nb::str(name).c_str()] = nb::str(value).c_str();
    return defines;
}

/// Axes that are left out have a size of 1.
Extent work_size(const char* name, nb::handle given) {
    const auto sizes = value_of<std::vector<std::size_t>>(name, given);
    if (sizes.empty() || sizes.size() > 3) Given{name, given}.refuse("one to three numbers");
    Extent extent;
    for (int axis = 0; axis < std::ssize(sizes); ++axis) extent[axis] = sizes[axis];
    return extent;
}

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
    // The Python object keeps the function.
    if (const nb::handle size = given["size"]; !size.is_none()) {
        options.size = [size](Extent input) {
            const WithGil acquire;
            const Extent own = work_size("the size", call_python(size, nb::make_tuple(input.width, input.height)));
            return Extent{own.width, own.height, input.depth};
        };
    }
    options.footprint = footprint_of(given["footprint"]);
    options.defines = defines_in(defines);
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
        .def("defer",
             [](const Held<Kernel>& self, const nb::list& given) {
                 const Call call(given);
                 return held(on_device([&] { return self->defer(call.arguments()); }));
             })
        .def("run_into_new_image", [](const Held<Kernel>& self, const nb::list& given) {
            const Call call(given);
            const nb::object image = held(on_device([&] { return self->run_into_new_image(call.arguments()); }));
            return nb::make_tuple(image, call.results());
        });
    module.def("new_kernel", new_kernel);
    nb::class_<Held<PlainKernel>>(module, "PlainKernel")
        .def(
            "run",
            [](const Held<PlainKernel>& self, nb::handle global, const nb::list& given, nb::handle local) {
                const Call call(given);
                const Extent items = work_size("global_size", global);
                const auto group = local.is_none() ? std::nullopt : std::optional(work_size("local_size", local));
                on_device([&] { self->run(items, call.arguments(), group); });
            },
            nb::arg(), nb::arg(), nb::arg().none());
    module.def("new_plain_kernel", [](const Held<Device>& device, const std::string& source,
                                      const std::string& function, const nb::dict& given) {
        return held(
            on_device([&, defines = defines_in(given)] { return PlainKernel(*device, source, function, defines); }));
    });
}

}  // namespace pelwave::python
