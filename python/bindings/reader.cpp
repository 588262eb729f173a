#include <cmath>
#include <cstring>

#include "bindings.hpp"

namespace pelwave::python {

namespace {

/// Reads through a Python function, on any thread. The reader's Python object keeps the function alive.
class PythonSource final : public Source {
public:
    PythonSource(nb::handle read_range, std::uint64_t size) : read_range_(read_range), size_(size) {}

    [[nodiscard]] std::uint64_t size() const override { return size_; }

    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        const WithGil acquire;
        const nb::bytes bytes(call_python(read_range_, nb::make_tuple(offset, target.size())));
        if (bytes.size() != target.size()) {
            throw Error(ErrorKind::file, "the file object gave " + std::to_string(bytes.size()) + " bytes for the " +
                                             std::to_string(target.size()) + " at " + std::to_string(offset));
        }
        std::memcpy(target.data(), bytes.data(), target.size());
    }

private:
    nb::handle read_range_;
    std::uint64_t size_;
};

// A reader's calls take locks whose holders may be waiting for the GIL, so none is made with it.

Reader open_source(std::shared_ptr<const Source> source, const nb::dict& given) {
    const DecodeOptions options = decode_options(given);
    const WithoutGil release;
    return Reader(std::move(source), {options.partial, options.limits});
}

nb::dict selected_info(const Reader& reader, const nb::dict& given) {
    Selection selection;
    take_selection(given, selection).refuse_others();
    return describe_file([&] {
        const WithoutGil release;
        return reader.info(selection);
    }());
}

}  // namespace

double samples_in(const Reader& reader, const Selection& selection) {
    const FileInfo file = reader.header();
    const auto pixels = [](std::size_t width, std::size_t height) {
        return static_cast<double>(width) * static_cast<double>(height);
    };
    double wanted = pixels(file.extent.width, file.extent.height);
    if (selection.region) wanted = std::min(wanted, pixels(selection.region->width, selection.region->height));
    return wanted * static_cast<double>(file.components.size()) / std::pow(4, selection.reduce);
}

void bind_reader(nb::module_& module) {
    nb::class_<Reader>(module, "Reader")
        .def("header", [](const Reader& self) { return describe_file(self.header()); })
        .def("info", selected_info)
        .def(
            "page", [](const Reader& self, std::size_t index) { return on_device([&] { return self.page(index); }); },
            nb::keep_alive<0, 1>())
        .def(
            "level", [](const Reader& self, std::size_t index) { return on_device([&] { return self.level(index); }); },
            nb::keep_alive<0, 1>());
    // Bytes come as a memoryview, which keeps them in place after the loan.
    module.def(
        "open_reader", [](nb::handle file, const nb::dict& given) { return open_source(Loans().source(file), given); },
        nb::keep_alive<0, 1>());
    module.def(
        "open_ranges",
        [](nb::handle read_range, std::uint64_t size, const nb::dict& given) {
            return open_source(std::make_shared<PythonSource>(read_range, size), given);
        },
        nb::keep_alive<0, 1>());
}

}  // namespace pelwave::python
