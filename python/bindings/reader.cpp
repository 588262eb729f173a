#include <atomic>
#include <cstring>

#include <nanobind/ndarray.h>

#include "bindings.hpp"
#include "listening.hpp"

namespace pelwave::python {

namespace {

/// Reads through a Python function, on any thread. The reader's Python object keeps the function alive.
class PythonSource final : public Source {
public:
    PythonSource(nb::handle read_range, std::uint64_t size) : read_range_(read_range), size_(size) {}

    [[nodiscard]] std::uint64_t size() const override { return size_; }

    void read(std::uint64_t offset, std::span<std::uint8_t> target) const override {
        const nb::gil_scoped_acquire acquire;
        const nb::bytes bytes(read_range_(offset, target.size()));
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
    const nb::gil_scoped_release release;
    return Reader(std::move(source), {options.partial, options.limits});
}

nb::dict selected_info(const Reader& reader, const nb::dict& given) {
    Selection selection;
    take_selection(given, selection).refuse_others();
    return describe_file([&] {
        const nb::gil_scoped_release release;
        return reader.info(selection);
    }());
}

DecodeRequest request_from(nb::handle fields, const DecodeOptions& options, Loans& loans) {
    DecodeRequest request{nb::cast<const Reader&>(fields[0])};
    take_selection(nb::cast<nb::dict>(fields[1]), request.selection.emplace(selection_of(options))).refuse_others();
    if (const nb::object target = fields[2]; is_image(target)) {
        request.target = image_of(target);
    } else if (!nb::isinstance<nb::bool_>(target)) {
        request.target = loans.writable_view(target);
    } else if (!nb::cast<bool>(target)) {
        request.target = NewHostImage();
    }
    return request;
}

/// Its bytes as an array that owns them, and their layout.
nb::tuple describe_host_image(const HostImage& picture) {
    const nb::capsule owner(new HostImage(picture), [](void* kept) noexcept { delete static_cast<HostImage*>(kept); });
    const std::span bytes = picture.bytes();
    return nb::make_tuple(nb::ndarray<nb::numpy, std::uint8_t>(bytes.data(), {bytes.size()}, owner),
                          describe(picture.shape()));
}

/// What a file object raised is passed on as it is.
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

nb::tuple describe_result(const DecodeResult& result) {
    nb::object picture = nb::none();
    if (result.image) picture = held(*result.image);
    if (result.host_image) picture = describe_host_image(*result.host_image);
    return nb::make_tuple(picture, texts(result.warnings), exception_in(result));
}

}  // namespace

nb::tuple run_request(Decoder& decoder, const DecodeOptions& options, nb::handle request) {
    Loans loans;
    return describe_result(on_device([&, own = request_from(request, options, loans)] { return decoder.run(own); }));
}

nb::list run_requests(Decoder& decoder, const DecodeOptions& options, const nb::list& requests,
                      const nb::callable& listen) {
    Loans loans;
    std::vector<DecodeRequest> all;
    for (const nb::handle request : requests) all.push_back(request_from(request, options, loans));
    std::atomic<double> done = 0;
    const auto run = [&](std::stop_token stop) {
        return decoder.run_batch(all, {std::move(stop), [&](double share) { done = share; }});
    };
    return list_of(run_while_listening([&] { return nb::cast<bool>(listen(done.load())); }, run), describe_result);
}

void bind_reader(nb::module_& module) {
    nb::class_<Reader>(module, "Reader")
        .def("header", [](const Reader& self) { return describe_file(self.header()); })
        .def("info", selected_info);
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
